// The library that reads a record's JSON.
#pragma once

#include <json-c/json.h>
