#include "PinfixCOsmium.h"

#define OSMIUM_WITH_LZ4

// This header must be included before libosmium's XML parser.
#include "DeletedObjects.hpp"

#include <osmium/io/bzip2_compression.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>

#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

struct pinfix_osm_reader {
    // Decoding outruns the indexer, so more threads would only hold more blocks in memory.
    osmium::thread::Pool pool{1, 2};
    std::optional<osmium::io::Reader> source;
    osmium::memory::Buffer buffer;
    osmium::memory::Buffer::t_iterator<osmium::OSMObject> next, end;
    std::vector<pinfix_osm_reference> references;
    std::optional<std::string> error;
    std::string time;
    /// The type, id and version of the previous object.
    osmium::item_type type = osmium::item_type::undefined;
    osmium::object_id_type id = 0;
    osmium::object_version_type version = 0;
};

/// Recognises a history file, which lists each object's versions in a row. Its header need not say that it is one.
static bool is_another_version(const osmium::OSMObject &item, pinfix_osm_reader &reader) {
    // Overpass repeats objects with no version.
    if (item.version() == 0) return false;
    const bool is_another = item.type() == reader.type && item.id() == reader.id && item.version() != reader.version;
    reader.type = item.type();
    reader.id = item.id();
    reader.version = item.version();
    return is_another;
}

static pinfix_osm_reference refer(osmium::item_type type, int64_t id, osmium::Location at, const char *role = "") {
    return {id, static_cast<uint8_t>(osmium::item_type_to_char(type)), at.valid(), at.x(), at.y(), role};
}

static pinfix_osm_object describe(const osmium::OSMObject &item, std::vector<pinfix_osm_reference> &references) {
    osmium::Location location;
    references.clear();
    if (item.type() == osmium::item_type::node) {
        location = static_cast<const osmium::Node &>(item).location();
    } else if (item.type() == osmium::item_type::way) {
        for (const osmium::NodeRef &node : static_cast<const osmium::Way &>(item).nodes()) {
            references.push_back(refer(osmium::item_type::node, node.ref(), node.location()));
        }
    } else if (item.type() == osmium::item_type::relation) {
        for (const osmium::RelationMember &member : static_cast<const osmium::Relation &>(item).members()) {
            references.push_back(refer(member.type(), member.ref(), osmium::Location{}, member.role()));
        }
    }
    const osmium::TagList &tags = item.tags();
    return {refer(item.type(), item.id(), location), tags.data() + sizeof tags, tags.byte_size() - sizeof tags,
            references.data(), references.size()};
}

pinfix_osm_reader *pinfix_osm_open(const char *path, const char *format) {
    // libosmium takes the lengths of its queues only from the environment.
    setenv("OSMIUM_MAX_INPUT_QUEUE_SIZE", "2", 0);
    setenv("OSMIUM_MAX_OSMDATA_QUEUE_SIZE", "3", 0);
    pinfix_osm_reader *reader = new pinfix_osm_reader;
    try {
        // libosmium would hand a name such as "http:map" to curl.
        const std::string local = (path[0] == '/' ? "" : "./") + std::string{path};
        reader->source.emplace(osmium::io::File{local, format}, reader->pool, osmium::osm_entity_bits::nwr);
        const osmium::io::Header header = reader->source->header();
        reader->time = header.get("osmosis_replication_timestamp");
        if (header.has_multiple_object_versions()) reader->error = "it holds changes or history, not an extract";
    } catch (const std::exception &error) {
        reader->error = error.what();
    }
    return reader;
}

bool pinfix_osm_next(pinfix_osm_reader *reader, pinfix_osm_object *object) {
    try {
        while (!reader->error) {
            while (reader->next != reader->end) {
                const osmium::OSMObject &item = *reader->next++;
                if (is_another_version(item, *reader)) {
                    reader->error = std::string{"it holds history, with several versions of "} +
                                    osmium::item_type_to_name(item.type()) + " " + std::to_string(item.id());
                    return false;
                }
                if (!item.visible()) continue;
                *object = describe(item, reader->references);
                return true;
            }
            reader->buffer = reader->source->read();
            if (!reader->buffer) {
                reader->source->close();
                return false;
            }
            reader->next = reader->buffer.begin<osmium::OSMObject>();
            reader->end = reader->buffer.end<osmium::OSMObject>();
        }
    } catch (const std::exception &error) {
        reader->error = error.what();
    }
    return false;
}

const char *pinfix_osm_error(const pinfix_osm_reader *reader) {
    return reader->error ? reader->error->c_str() : nullptr;
}

const char *pinfix_osm_time(const pinfix_osm_reader *reader) { return reader->time.c_str(); }

size_t pinfix_osm_offset(const pinfix_osm_reader *reader) { return reader->source ? reader->source->offset() : 0; }

void pinfix_osm_close(pinfix_osm_reader *reader) { delete reader; }
