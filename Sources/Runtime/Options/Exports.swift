// This module's own interface is made of its types.
@_exported import PinfixLinux
