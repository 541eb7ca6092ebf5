#include "common.h"

#if PINFIX_LIBGPIOD == 2

struct pinfix_line {
    struct gpiod_line_request *request;
    struct gpiod_edge_event_buffer *edges;
    unsigned offset;
};

int pinfix_chip_describe(const char *chip_path, char *label, unsigned *line_count) {
    struct gpiod_chip *chip = gpiod_chip_open(chip_path);
    if (!chip) return failure();
    struct gpiod_chip_info *info = gpiod_chip_get_info(chip);
    int error = info ? 0 : failure();
    if (info) {
        copy_name(label, gpiod_chip_info_get_label(info));
        *line_count = (unsigned)gpiod_chip_info_get_num_lines(info);
        gpiod_chip_info_free(info);
    }
    gpiod_chip_close(chip);
    return error;
}

int pinfix_line_holder(const char *chip_path, unsigned offset, char *holder) {
    struct gpiod_chip *chip = gpiod_chip_open(chip_path);
    if (!chip) return failure();
    struct gpiod_line_info *info = gpiod_chip_get_line_info(chip, offset);
    int error = info ? 0 : failure();
    if (info) {
        copy_name(holder, gpiod_line_info_get_consumer(info));
        gpiod_line_info_free(info);
    }
    gpiod_chip_close(chip);
    return error;
}

static void configure(struct gpiod_line_settings *settings, bool output, bool active_low) {
    gpiod_line_settings_set_active_low(settings, active_low);
    if (output) {
        gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_OUTPUT);
        gpiod_line_settings_set_output_value(settings, GPIOD_LINE_VALUE_INACTIVE);
    } else {
        gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_INPUT);
        gpiod_line_settings_set_edge_detection(settings, GPIOD_LINE_EDGE_BOTH);
        gpiod_line_settings_set_bias(settings, active_low ? GPIOD_LINE_BIAS_PULL_UP : GPIOD_LINE_BIAS_PULL_DOWN);
    }
}

static int request(struct gpiod_chip *chip, pinfix_line *line, bool output, bool active_low) {
    struct gpiod_line_settings *settings = gpiod_line_settings_new();
    struct gpiod_line_config *lines = gpiod_line_config_new();
    struct gpiod_request_config *options = gpiod_request_config_new();
    if (settings && lines && options) {
        configure(settings, output, active_low);
        gpiod_request_config_set_consumer(options, PINFIX_CONSUMER);
        if (gpiod_line_config_add_line_settings(lines, &line->offset, 1, settings) == 0)
            line->request = gpiod_chip_request_lines(chip, options, lines);
    }
    int error = line->request ? 0 : failure();
    gpiod_request_config_free(options);
    gpiod_line_config_free(lines);
    gpiod_line_settings_free(settings);
    return error;
}

int pinfix_line_request(const char *chip_path, unsigned offset, bool output, bool active_low, pinfix_line **line) {
    pinfix_line *made = calloc(1, sizeof *made);
    if (!made) return ENOMEM;
    made->offset = offset;
    made->edges = gpiod_edge_event_buffer_new(1);
    struct gpiod_chip *chip = made->edges ? gpiod_chip_open(chip_path) : NULL;
    int error = chip ? request(chip, made, output, active_low) : failure();
    if (chip) gpiod_chip_close(chip);  // The request stays valid after the chip is closed.
    if (error) {
        pinfix_line_release(made);
        return error;
    }
    *line = made;
    return 0;
}

void pinfix_line_release(pinfix_line *line) {
    if (line->request) gpiod_line_request_release(line->request);
    if (line->edges) gpiod_edge_event_buffer_free(line->edges);
    free(line);
}

int pinfix_line_set(pinfix_line *line, bool active) {
    enum gpiod_line_value value = active ? GPIOD_LINE_VALUE_ACTIVE : GPIOD_LINE_VALUE_INACTIVE;
    return gpiod_line_request_set_value(line->request, line->offset, value) < 0 ? failure() : 0;
}

int pinfix_line_get(pinfix_line *line, bool *active) {
    enum gpiod_line_value value = gpiod_line_request_get_value(line->request, line->offset);
    *active = value == GPIOD_LINE_VALUE_ACTIVE;
    return value == GPIOD_LINE_VALUE_ERROR ? failure() : 0;
}

int pinfix_line_descriptor(pinfix_line *line) { return gpiod_line_request_get_fd(line->request); }

int pinfix_line_next_edge(pinfix_line *line, bool *active, int64_t *age_ns) {
    int error = check_readable(pinfix_line_descriptor(line));
    if (error) return error;
    if (gpiod_line_request_read_edge_events(line->request, line->edges, 1) < 1) return failure();
    struct gpiod_edge_event *event = gpiod_edge_event_buffer_get_event(line->edges, 0);
    *active = gpiod_edge_event_get_event_type(event) == GPIOD_EDGE_EVENT_RISING_EDGE;
    *age_ns = age_of((int64_t)gpiod_edge_event_get_timestamp_ns(event));
    return 0;
}

#endif
