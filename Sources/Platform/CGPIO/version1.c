#include "common.h"

#if PINFIX_LIBGPIOD == 1

struct pinfix_line {
    struct gpiod_chip *chip;
    struct gpiod_line *line;
};

int pinfix_chip_describe(const char *chip_path, char *label, unsigned *line_count) {
    struct gpiod_chip *chip = gpiod_chip_open(chip_path);
    if (!chip) return failure();
    copy_name(label, gpiod_chip_label(chip));
    *line_count = gpiod_chip_num_lines(chip);
    gpiod_chip_close(chip);
    return 0;
}

int pinfix_line_holder(const char *chip_path, unsigned offset, char *holder) {
    struct gpiod_chip *chip = gpiod_chip_open(chip_path);
    if (!chip) return failure();
    struct gpiod_line *line = gpiod_chip_get_line(chip, offset);
    int error = line ? 0 : failure();
    if (line) copy_name(holder, gpiod_line_consumer(line));
    gpiod_chip_close(chip);
    return error;
}

int pinfix_line_request(const char *chip_path, unsigned offset, bool output, bool active_low, pinfix_line **line) {
    struct gpiod_line_request_config config = {
        .consumer = PINFIX_CONSUMER,
        .request_type = output ? GPIOD_LINE_REQUEST_DIRECTION_OUTPUT : GPIOD_LINE_REQUEST_EVENT_BOTH_EDGES,
        .flags = active_low ? GPIOD_LINE_REQUEST_FLAG_ACTIVE_LOW : 0,
    };
    if (!output) config.flags |= active_low ? GPIOD_LINE_REQUEST_FLAG_BIAS_PULL_UP : GPIOD_LINE_REQUEST_FLAG_BIAS_PULL_DOWN;

    pinfix_line *made = calloc(1, sizeof *made);
    if (!made) return ENOMEM;
    made->chip = gpiod_chip_open(chip_path);
    if (made->chip) made->line = gpiod_chip_get_line(made->chip, offset);
    if (!made->line || gpiod_line_request(made->line, &config, 0) < 0) {
        int error = failure();
        pinfix_line_release(made);
        return error;
    }
    *line = made;
    return 0;
}

void pinfix_line_release(pinfix_line *line) {
    if (line->chip) gpiod_chip_close(line->chip);  // This releases its lines too.
    free(line);
}

int pinfix_line_set(pinfix_line *line, bool active) { return gpiod_line_set_value(line->line, active) < 0 ? failure() : 0; }

int pinfix_line_get(pinfix_line *line, bool *active) {
    int value = gpiod_line_get_value(line->line);
    *active = value == 1;
    return value < 0 ? failure() : 0;
}

int pinfix_line_descriptor(pinfix_line *line) { return gpiod_line_event_get_fd(line->line); }

int pinfix_line_next_edge(pinfix_line *line, bool *active, int64_t *age_ns) {
    int error = check_readable(pinfix_line_descriptor(line));
    if (error) return error;
    struct gpiod_line_event event;
    if (gpiod_line_event_read(line->line, &event) < 0) return failure();
    *active = event.event_type == GPIOD_LINE_EVENT_RISING_EDGE;
    *age_ns = age_of((int64_t)event.ts.tv_sec * 1000000000 + event.ts.tv_nsec);
    return 0;
}

#endif
