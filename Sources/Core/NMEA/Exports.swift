// Its public types appear in this module's own, so one import gives a client both.
@_exported import Geo
