#ifndef PINFIX_CGPIO_COMMON_H
#define PINFIX_CGPIO_COMMON_H

#include "PinfixCGPIO.h"

#include <errno.h>
#include <gpiod.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// gpiod.h has no version macro, so tell the versions apart by a macro that only libgpiod 1 defines.
#ifdef GPIOD_LINE_BULK_MAX_LINES
#define PINFIX_LIBGPIOD 1
#else
#define PINFIX_LIBGPIOD 2
#endif

#define PINFIX_CONSUMER "pinfix"

/// Returns errno after a failed call. It never returns 0, which the caller would take for success.
static inline int failure(void) { return errno ? errno : EIO; }

static inline void copy_name(char *destination, const char *name) {
    size_t length = name ? strnlen(name, PINFIX_GPIO_NAME_SIZE - 1) : 0;
    if (length) memcpy(destination, name, length);
    destination[length] = 0;
}

/// Returns 0 if an edge waits, EAGAIN if none does, and ENODEV if the chip is gone. Call it before reading an edge,
/// because libgpiod's reads block.
static inline int check_readable(int descriptor) {
    struct pollfd request = {.fd = descriptor, .events = POLLIN};
    if (poll(&request, 1, 0) <= 0) return EAGAIN;
    return request.revents & (POLLERR | POLLHUP | POLLNVAL) ? ENODEV : 0;
}

/// Returns how long ago an edge happened. Since Linux 5.7, edges are stamped with CLOCK_MONOTONIC. Older kernels
/// use the wall clock, so their stamps seem to lie in the future, and the age is then given as 0.
static inline int64_t age_of(int64_t stamp_ns) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    return stamp_ns > 0 && stamp_ns < now_ns ? now_ns - stamp_ns : 0;
}

#endif
