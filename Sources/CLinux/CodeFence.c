#define _GNU_SOURCE
#include "CLinux.h"

#include <link.h>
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

void pinfix_release_code(void) {
    const uintptr_t page = (uintptr_t)getpagesize();
    const ElfW(Ehdr) *program = (const void *)__executable_start;
    const ElfW(Phdr) *segments = (const void *)(__executable_start + program->e_phoff);
    const uintptr_t base = program->e_type == ET_DYN ? (uintptr_t)program : 0;
    for (const ElfW(Phdr) *segment = segments; segment < segments + program->e_phnum; segment++) {
        // What has never been writable is still the same as the file.
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W) continue;
        const uintptr_t start = base + segment->p_vaddr, end = (start + segment->p_filesz) & -page;
        const uintptr_t first_page = (start + page - 1) & -page;
        if (end > first_page) madvise((void *)first_page, end - first_page, MADV_DONTNEED);
    }
}
