// The libraries that read a record's JSON and its times.
#pragma once

#include <json-c/json.h>
#include <time.h>

// glibc declares it only under a feature macro, which Swift's Glibc module is built without.
char *strptime(const char *text, const char *format, struct tm *parts);
