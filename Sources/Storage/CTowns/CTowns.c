#include "PinfixCTowns.h"

// The assembler looks for the files along the include path, which holds this target's include folder wherever the
// package is checked out. The data has a section of its own, because Swift's .rodata ends up writable.
__asm__(".pushsection .pinfix_towns, \"a\"\n"
        ".balign 16\n"
        "pinfix_towns_start:\n"
        ".incbin \"../towns.bin\"\n"
        "pinfix_towns_end:\n"
        "pinfix_borders_start:\n"
        ".incbin \"../borders.bin\"\n"
        "pinfix_borders_end:\n"
        ".popsection\n");

extern const char pinfix_towns_start[] __attribute__((visibility("hidden")));
extern const char pinfix_towns_end[] __attribute__((visibility("hidden")));
extern const char pinfix_borders_start[] __attribute__((visibility("hidden")));
extern const char pinfix_borders_end[] __attribute__((visibility("hidden")));

const void *pinfix_towns(void) { return pinfix_towns_start; }

size_t pinfix_towns_size(void) { return (size_t)(pinfix_towns_end - pinfix_towns_start); }

const void *pinfix_borders(void) { return pinfix_borders_start; }

size_t pinfix_borders_size(void) { return (size_t)(pinfix_borders_end - pinfix_borders_start); }
