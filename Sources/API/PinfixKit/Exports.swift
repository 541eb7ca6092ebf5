// A client needs no other import to use `Coordinate`, `Fix` and `Address`, which appear in this module's interface.
@_exported import Geo
// The initialiser `Coordinate(parsing:)` is declared in this module.
@_exported import Geocoder
