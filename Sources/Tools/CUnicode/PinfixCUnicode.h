// The library that brings a map's names into one Unicode form.
#pragma once

#include <utf8proc.h>
