#ifndef PINFIX_CGPIO_COMMON_H
#define PINFIX_CGPIO_COMMON_H

#include "PinfixCGPIO.h"

#include <errno.h>
#include <gpiod.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// gpiod.h states no version, but only version 1 has this macro.
#ifdef GPIOD_LINE_BULK_MAX_LINES
#define PINFIX_LIBGPIOD 1
#else
#define PINFIX_LIBGPIOD 2
#endif

#define PINFIX_CONSUMER "pinfix"

/// errno after a failed call, and never 0, which would read as success.
static inline int failure(void) { return errno ? errno : EIO; }

static inline void copy_name(char *destination, const char *name) {
    size_t length = name ? strnlen(name, PINFIX_GPIO_NAME_SIZE - 1) : 0;
    if (length) memcpy(destination, name, length);
    destination[length] = 0;
}

/// libgpiod's reads block, so ask first.
static inline int check_readable(int descriptor) {
    struct pollfd request = {.fd = descriptor, .events = POLLIN};
    if (poll(&request, 1, 0) <= 0) return EAGAIN;
    return request.revents & (POLLERR | POLLHUP | POLLNVAL) ? ENODEV : 0;
}

/// Edges carry CLOCK_MONOTONIC from Linux 5.7. Older kernels use the wall clock, whose far larger stamps give 0.
static inline int64_t age_of(int64_t stamp_ns) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    return stamp_ns > 0 && stamp_ns < now_ns ? now_ns - stamp_ns : 0;
}

#endif
