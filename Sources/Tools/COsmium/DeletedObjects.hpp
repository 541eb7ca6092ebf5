// JOSM keeps a deleted object in its file, marked action="delete". libosmium drops that attribute and has no hook for
// it, so this stands between expat and libosmium's handler, and adds the visible="false" that libosmium does know.
#pragma once

#include <expat.h>

#include <atomic>
#include <cstring>
#include <vector>

namespace deleted_objects {

/// The same function for every file.
static std::atomic<XML_StartElementHandler> osmium_start;

static bool is_deleted(const XML_Char **attributes) {
    for (; *attributes; attributes += 2) {
        if (!std::strcmp(attributes[0], "action")) return !std::strcmp(attributes[1], "delete");
    }
    return false;
}

static void XMLCALL start(void *parser, const XML_Char *element, const XML_Char **attributes) {
    if (!is_deleted(attributes)) return osmium_start.load()(parser, element, attributes);
    std::vector<const XML_Char *> marked;
    while (*attributes) marked.push_back(*attributes++);
    // Last, since JOSM also writes visible="true".
    marked.insert(marked.end(), {"visible", "false", nullptr});
    osmium_start.load()(parser, element, marked.data());
}

static void set_handlers(XML_Parser parser, XML_StartElementHandler on_start, XML_EndElementHandler on_end) {
    osmium_start = on_start;
    XML_SetElementHandler(parser, start, on_end);
}

}  // namespace deleted_objects

#define XML_SetElementHandler deleted_objects::set_handlers
