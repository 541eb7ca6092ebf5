#define _GNU_SOURCE
#include "PinfixCLinux.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { guard_limit = 1024 };

static struct {
    _Atomic uintptr_t start, size;
    atomic_bool has_failed;
} guards[guard_limit];

static struct sigaction earlier_action;

static void on_bus_error(int number, siginfo_t *details, void *context) {
    // Only a signal from the kernel has a positive code, and an address.
    for (int guard = 0; guard < guard_limit && details->si_code > 0; guard++) {
        const uintptr_t start = guards[guard].start, size = guards[guard].size;
        if ((uintptr_t)details->si_addr - start >= size) continue;
        guards[guard].has_failed = true;
        if (mmap((void *)start, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) return;
    }
    if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(number, details, context);
    } else {
        sigaction(number, &earlier_action, NULL);
        raise(number);
    }
}

static void install_handler(void) {
    const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGBUS, &action, &earlier_action);
}

int pinfix_guard_mapping(const void *start, uintptr_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    for (int guard = 0; guard < guard_limit; guard++) {
        uintptr_t vacant = 0;
        if (!atomic_compare_exchange_strong(&guards[guard].start, &vacant, (uintptr_t)start)) continue;
        guards[guard].has_failed = false;
        guards[guard].size = size;
        return guard;
    }
    errno = EMFILE;
    return -1;
}

bool pinfix_mapping_has_failed(int guard) { return guards[guard].has_failed; }

void pinfix_unguard_mapping(int guard) {
    guards[guard].size = 0;
    guards[guard].start = 0;
}
