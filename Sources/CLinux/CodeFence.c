#define _GNU_SOURCE
#include "CLinux.h"

#include <sys/mman.h>
#include <unistd.h>

// Every linker puts the first of these before the code, and the C library's closing section right after it.
extern const char __executable_start[];
extern const char _fini[] __attribute__((weak));

void pinfix_fence_code(uintptr_t size) {
    const uintptr_t page = (uintptr_t)getpagesize(), step = size > page ? size & -page : page;
    // Any advice that differs from the neighbours' makes a region. This one changes nothing: code is never dumped.
    for (uintptr_t start = (uintptr_t)__executable_start & -page; start + step <= (uintptr_t)_fini; start += 2 * step) {
        madvise((void *)start, step, MADV_DONTDUMP);
    }
}
