// The built-in town table, derived by scripts/make-towns from GeoNames (https://www.geonames.org, CC BY 4.0).
// The built-in borders, derived by scripts/make-borders from data © OpenStreetMap contributors (ODbL).
#pragma once

#include <stddef.h>

/// The town table. It lies in read-only data, so only the pages that a lookup touches are ever loaded.
const void *pinfix_towns(void);

/// Its length in bytes.
size_t pinfix_towns_size(void);

/// The borders, also in read-only data.
const void *pinfix_borders(void);

/// Their length in bytes.
size_t pinfix_borders_size(void);
