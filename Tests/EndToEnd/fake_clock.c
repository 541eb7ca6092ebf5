// Preloaded into pinfix. The clock is synchronised while the file $SYNCHRONISED exists. With $STEPS set, a step of the
// clock is written there and not made.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timex.h>
#include <time.h>
#include <unistd.h>

int adjtimex(struct timex *state) { return access(getenv("SYNCHRONISED"), F_OK) == 0 ? TIME_OK : TIME_ERROR; }

int clock_settime(clockid_t clock, const struct timespec *wanted) {
    struct timespec now;
    clock_gettime(clock, &now);
    FILE *steps = getenv("STEPS") ? fopen(getenv("STEPS"), "a") : NULL;
    if (!steps) return errno = EPERM, -1;
    fprintf(steps, "%f\n", wanted->tv_sec - now.tv_sec + (wanted->tv_nsec - now.tv_nsec) / 1e9);
    return fclose(steps);
}

// The system has been suspended for as many seconds as the file $SLEPT has bytes.
int clock_gettime(clockid_t clock, struct timespec *time) {
    struct stat slept;
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_BOOTTIME && getenv("SLEPT") && stat(getenv("SLEPT"), &slept) == 0) time->tv_sec += slept.st_size;
    return result;
}
