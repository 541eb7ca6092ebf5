/// Updates a terminal from one picture to the next. Only the lines that changed are sent, and each overwrites the old
/// one without clearing it first, so nothing flickers.
struct Screen {
    /// Switches to the alternate screen, hides the cursor and turns line wrapping off.
    static let opening: String = "\u{1B}[?1049h\u{1B}[?25l\u{1B}[?7l"
    /// Resets the colours, and undoes `opening`.
    static let closing: String = "\u{1B}[0m\u{1B}[?7h\u{1B}[?25h\u{1B}[?1049l"

    private static let eraseScreen: String = "\u{1B}[2J"
    private static let eraseRestOfLine: String = "\u{1B}[K"

    /// The lines on the terminal. It is nil before the first picture, when the terminal may show anything.
    private var shown: [String]?

    /// Returns what must be sent to the terminal to make it show `lines`.
    mutating func change(to lines: [String], columns: Int) -> String {
        var output = shown == nil ? Self.eraseScreen : ""
        let oldLines = shown ?? []
        for row in 0..<max(lines.count, oldLines.count) {
            let line = row < lines.count ? lines[row] : ""
            let oldLine = row < oldLines.count ? oldLines[row] : ""
            guard line != oldLine else { continue }
            output += Self.moveCursor(toRow: row) + line
            // After a full line the cursor stays on the last character, so erasing from there would remove it.
            if Self.width(of: line) < columns { output += Self.eraseRestOfLine }
        }
        shown = lines
        return output
    }

    /// The number of columns that `line` takes. Its colour codes, which run from ESC to `m`, take none.
    static func width(of line: String) -> Int {
        var width = 0
        var isInColourCode = false
        for character in line {
            if isInColourCode {
                isInColourCode = character != "m"
            } else if character == "\u{1B}" {
                isInColourCode = true
            } else {
                width += Style.columns(of: character)
            }
        }
        return width
    }

    /// `row` counts from 0, and the terminal counts from 1.
    private static func moveCursor(toRow row: Int) -> String { "\u{1B}[\(String(row + 1));1H" }
}
