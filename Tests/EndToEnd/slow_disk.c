// Preloaded into pinfix. A sync waits while the file $HOLD_SYNC exists, and says so by creating $SYNC_WAITS.
// While $SLOW_READ exists, rotated journals are read at a memory card's worst: 4 KiB in 50 ms.
// While $SLOW_SYNC exists, each sync takes 1.2 s. While $HOLD_READ exists, reading an index or a settings file waits.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int descriptor) {
    while (access(getenv("HOLD_SYNC"), F_OK) == 0) {
        close(creat(getenv("SYNC_WAITS"), 0666));
        usleep(10000);
    }
    if (access(getenv("SLOW_SYNC"), F_OK) == 0) usleep(1200000);
    return syscall(SYS_fdatasync, descriptor);
}

// Waits as long as reading this file should take. Returns how many of `count` bytes one read may give.
static size_t wait_to_read(int descriptor, size_t count) {
    char link[32], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) > 0 && access(getenv("SLOW_READ"), F_OK) == 0 && strstr(path, ".log.")) {
        usleep(50000);
        if (count > 4096) count = 4096;
    }
    while ((strstr(path, ".pinfix") || strstr(path, ".conf")) && access(getenv("HOLD_READ"), F_OK) == 0) usleep(10000);
    return count;
}

ssize_t read(int descriptor, void *buffer, size_t count) {
    return syscall(SYS_read, descriptor, buffer, wait_to_read(descriptor, count));
}

ssize_t pread(int descriptor, void *buffer, size_t count, off_t offset) {
    return syscall(SYS_pread64, descriptor, buffer, wait_to_read(descriptor, count), offset);
}
