#define _GNU_SOURCE
#include "PinfixCLinux.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <unistd.h>

int pinfix_set_exclusive(int descriptor, bool exclusive) { return ioctl(descriptor, exclusive ? TIOCEXCL : TIOCNXCL); }

bool pinfix_is_exclusive(int descriptor) {
    int exclusive = 0;
    return ioctl(descriptor, TIOCGEXCL, &exclusive) == 0 && exclusive;
}

bool pinfix_terminal_size(int descriptor, int *columns, int *rows) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return false;
    *columns = size.ws_col;
    *rows = size.ws_row;
    return true;
}

int pinfix_open_pty(char *path, int capacity) {
    int descriptor = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return -1;
    if (grantpt(descriptor) == 0 && unlockpt(descriptor) == 0 && ptsname_r(descriptor, path, capacity) == 0) {
        return descriptor;
    }
    close(descriptor);
    return -1;
}

int pinfix_open_signals(uint64_t bits) {
    sigset_t set;
    sigemptyset(&set);
    for (int number = 1; number < 32; number++) {
        if (bits >> number & 1) sigaddset(&set, number);
    }
    if (sigprocmask(SIG_BLOCK, &set, NULL) != 0) return -1;
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

int pinfix_next_signal(int descriptor) {
    struct signalfd_siginfo info;
    return read(descriptor, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

bool pinfix_signal_is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int pinfix_open_timer(void) { return timerfd_create(CLOCK_BOOTTIME, TFD_NONBLOCK | TFD_CLOEXEC); }

void pinfix_set_timer(int descriptor, int milliseconds) {
    struct itimerspec once = {.it_value = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000L}};
    timerfd_settime(descriptor, 0, &once, NULL);
}

int pinfix_open_event(void) { return eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC); }

void pinfix_signal_event(int descriptor) { eventfd_write(descriptor, 1); }

void pinfix_clear_event(int descriptor) {
    eventfd_t count;
    eventfd_read(descriptor, &count);
}

int pinfix_start_thread(void *(*body)(void *), void *argument) {
    sigset_t blocked, callers;
    sigfillset(&blocked);
    // These must stay unblocked. If one is blocked when its fault happens, the process dies without running its handler.
    const int faults[] = {SIGBUS, SIGSEGV, SIGILL, SIGFPE, SIGTRAP};
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) sigdelset(&blocked, faults[index]);
    // Block the signals before the thread is created. It inherits the mask, so it can never receive one.
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (error == 0) pthread_detach(thread);
    return error;
}

int pinfix_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC); }

int pinfix_spawn(char *const *arguments, char *const *environment, int input, int output) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = error;
    return error == 0 ? child : -1;
}

int pinfix_open_memory_file(void) { return memfd_create("pinfix", MFD_CLOEXEC); }

char **pinfix_environment(void) { return environ; }

bool pinfix_clock_is_synchronised(void) {
    struct timex state = {0};
    int result = adjtimex(&state);
    return result >= 0 && result != TIME_ERROR;
}

int pinfix_next_option(int count, char *const *arguments, int *position, const char *letters, int name_count,
                       char *const *names, const int *kinds, const char **value) {
    struct option options[name_count + 1];
    for (int index = 0; index < name_count; index++) {
        options[index] = (struct option){names[index], kinds[index], NULL, 256 + index};
    }
    options[name_count] = (struct option){0};
    // Setting optind to 0 resets getopt, so that each call parses the remaining arguments with no state from the last.
    int skipped = *position - 1;
    optind = 0;
    opterr = 0;
    optarg = NULL;
    int result = getopt_long(count - skipped, arguments + skipped, letters, options, NULL);
    *value = optarg;
    // optind has not moved if letters are joined, as in -ab. That is not supported, so it counts as unknown.
    if (optind == 1) result = '?';
    *position = skipped + (optind > 1 ? optind : 2);
    return result;
}
