// This module's own interface is made of their types.
@_exported import PinfixLocation
@_exported import PinfixText
