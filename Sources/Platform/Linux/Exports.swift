// This module's own interface is made of their types.
@_exported import Geo
@_exported import PinfixText
