// The built-in town table, derived by scripts/make-towns from GeoNames (https://www.geonames.org, CC BY 4.0).
#pragma once

#include <stddef.h>

/// The table. It lies in read-only data, so only the pages that a lookup touches are ever loaded.
const void *pinfix_towns(void);

/// Its length in bytes.
size_t pinfix_towns_size(void);
