// One import gives a client `Coordinate`, `Fix`, `Address` and `Coordinate(parsing:)`.
@_exported import Geo
@_exported import Geocoder
