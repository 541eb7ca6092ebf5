// Reads OpenStreetMap files through libosmium, one object at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinfix_osm_reader pinfix_osm_reader;

/// A node of a way, or a member of a relation.
typedef struct {
    int64_t id;
    /// 'n', 'w' or 'r'.
    uint8_t type;
    /// Some files give a way's nodes their positions in place.
    bool has_position;
    int32_t x, y;
    const char *role;
} pinfix_osm_reference;

/// Its pointers last until the next object is read.
typedef struct {
    /// What it is, and where if it is a node, in units of 1e-7°.
    pinfix_osm_reference identity;
    /// Keys and values in turn, each ended by a zero byte.
    const void *tags;
    size_t tags_size;
    const pinfix_osm_reference *references;
    size_t reference_count;
} pinfix_osm_object;

/// `format` is "pbf", "osm", "osm.gz" or "osm.bz2". A failure shows in pinfix_osm_error.
pinfix_osm_reader *pinfix_osm_open(const char *path, const char *format);

/// Returns false at the end of the file, and after a failure.
bool pinfix_osm_next(pinfix_osm_reader *reader, pinfix_osm_object *object);

/// What went wrong, or NULL.
const char *pinfix_osm_error(const pinfix_osm_reader *reader);

/// When the file's data was current, or an empty string.
const char *pinfix_osm_time(const pinfix_osm_reader *reader);

/// How many bytes of the file have been read.
size_t pinfix_osm_offset(const pinfix_osm_reader *reader);

void pinfix_osm_close(pinfix_osm_reader *reader);

#ifdef __cplusplus
}
#endif
