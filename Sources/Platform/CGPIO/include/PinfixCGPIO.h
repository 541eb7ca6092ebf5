// One interface to both libgpiod 1 and 2. A line is "active" at 3.3 V, or at 0 V if it is requested with active_low.
// Unless noted, a function returns 0, or an errno.
#ifndef PINFIX_CGPIO_H
#define PINFIX_CGPIO_H

#include <stdbool.h>
#include <stdint.h>

/// The kernel's GPIO_MAX_NAME_SIZE, with room for a NUL.
enum { PINFIX_GPIO_NAME_SIZE = 33 };

typedef struct pinfix_line pinfix_line;

/// Reads a chip's label and its number of lines. `label` must have room for PINFIX_GPIO_NAME_SIZE bytes.
int pinfix_chip_describe(const char *chip_path, char *label, unsigned *line_count);

/// Reads the name under which a line was claimed, or "". `holder` must have room for PINFIX_GPIO_NAME_SIZE bytes.
int pinfix_line_holder(const char *chip_path, unsigned offset, char *holder);

/// An output starts inactive. An input reports both edges, and is pulled towards inactive.
int pinfix_line_request(const char *chip_path, unsigned offset, bool output, bool active_low, pinfix_line **line);
void pinfix_line_release(pinfix_line *line);

int pinfix_line_set(pinfix_line *line, bool active);
int pinfix_line_get(pinfix_line *line, bool *active);

/// Returns the descriptor that is readable while an input has edges waiting.
int pinfix_line_descriptor(pinfix_line *line);

/// Takes the oldest edge: the level after it, and how long ago it was. Never blocks: gives EAGAIN if none waits.
int pinfix_line_next_edge(pinfix_line *line, bool *active, int64_t *age_ns);

#endif
