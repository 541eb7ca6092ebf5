import PinfixLinux

/// The size of the terminal on standard output, in characters.
package struct WindowSize {
    package let columns: Int
    package let rows: Int

    /// A serial terminal does not report its size, so it is taken to have 80 columns and 24 rows.
    package static var current: WindowSize {
        guard let size = Descriptor.standardOutput.terminalSize, size.columns > 0, size.rows > 0 else {
            return WindowSize(columns: 80, rows: 24)
        }
        return WindowSize(columns: size.columns, rows: size.rows)
    }
}
