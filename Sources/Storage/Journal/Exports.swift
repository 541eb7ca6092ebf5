// This module's own interface is made of their types.
@_exported import PinfixLinux
@_exported import PinfixRecords
