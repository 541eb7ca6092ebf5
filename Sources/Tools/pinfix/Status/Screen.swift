/// Turns one picture after another into the least that a terminal must be sent. Nothing is wiped before it is
/// drawn again, so nothing flickers.
struct Screen {
    /// The alternate screen, with no cursor and no wrapping.
    static let opening: String = "\u{1B}[?1049h\u{1B}[?25l\u{1B}[?7l"
    static let closing: String = "\u{1B}[0m\u{1B}[?7h\u{1B}[?25h\u{1B}[?1049l"

    /// Nil until the first picture, when the screen may hold anything.
    private var shown: [String]?

    init() {}

    mutating func change(to lines: [String], columns: Int) -> String {
        var output = shown == nil ? "\u{1B}[2J" : ""
        let old = shown ?? []
        for row in 0..<max(lines.count, old.count) {
            let line = row < lines.count ? lines[row] : ""
            guard line != (row < old.count ? old[row] : "") else { continue }
            // After a full line the cursor rests on its last character, which erasing would take too.
            output += "\u{1B}[\(String(row + 1));1H\(line)\(Self.width(of: line) < columns ? "\u{1B}[K" : "")"
        }
        shown = lines
        return output
    }

    static func width(of line: String) -> Int {
        var isInCode = false
        return line.reduce(0) { width, character in
            let isCode = isInCode || character == "\u{1B}"
            isInCode = isCode && character != "m"
            return isCode ? width : width + Style.columns(of: character)
        }
    }
}
