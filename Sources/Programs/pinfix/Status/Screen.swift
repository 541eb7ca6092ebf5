import Geo
import PinfixText

/// Turns one picture after another into the least that a terminal must be sent. Nothing is wiped before it is
/// drawn again, so nothing flickers.
struct Screen {
    /// The alternate screen, with no cursor and no wrapping.
    static let opening: String = "\u{1B}[?1049h\u{1B}[?25l\u{1B}[?7l"
    static let closing: String = "\u{1B}[0m\u{1B}[?7h\u{1B}[?25h\u{1B}[?1049l"

    /// Nil until the first picture, when the screen may hold anything.
    private var shown: [String]?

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

/// A grid of characters. What is drawn outside it is dropped.
struct Canvas {
    private struct Cell: Equatable {
        var character: Character = " "
        var ink: Style.Ink = .plain
    }

    let columns: Int
    let rows: Int
    private var cells: [Cell]

    init(columns: Int, rows: Int) {
        self.columns = max(columns, 0)
        self.rows = max(rows, 0)
        cells = [Cell](repeating: Cell(), count: self.columns * self.rows)
    }

    mutating func draw(_ text: String, column: Int, row: Int, ink: Style.Ink = .plain) {
        guard (0..<rows).contains(row) else { return }
        for (offset, character) in text.enumerated() where (0..<columns).contains(column + offset) {
            cells[row * columns + column + offset] = Cell(character: character, ink: ink)
        }
    }

    func lines(in style: Style) -> [String] {
        (0..<rows).map { row in
            var rest = cells[row * columns..<(row + 1) * columns]
            while rest.last == Cell() { rest.removeLast() }
            var line = ""
            while let ink = rest.first?.ink {
                let run = rest.prefix { $0.ink == ink }
                line += style.paint(String(run.map { $0.character }), ink)
                rest = rest.dropFirst(run.count)
            }
            return line
        }
    }
}

/// What a terminal can show.
struct Style: Equatable, Sendable {
    /// The raw values are the terminal's own codes.
    enum Ink: String {
        case plain = "0"
        case bold = "1"
        case faint = "2"
        case red = "31"
        case green = "32"
        case yellow = "33"
    }

    var hasColour: Bool
    var hasUnicode: Bool

    func paint(_ text: String, _ ink: Ink) -> String {
        hasColour && ink != .plain && !text.isEmpty ? "\u{1B}[\(ink.rawValue)m\(text)\u{1B}[0m" : text
    }

    func glyph(_ unicode: Character, or ascii: Character) -> Character { hasUnicode ? unicode : ascii }

    /// Anyone's text, made harmless and cut to `columns`.
    func fitting(_ text: String, into columns: Int) -> String {
        var room = columns
        let characters = text.printable.map { hasUnicode || $0.isASCII ? $0 : "?" }
        let shown = characters.prefix { character in
            room -= Self.columns(of: character)
            return room >= 0
        }
        return String(shown)
    }

    /// East Asian scripts and emoji take two columns.
    static func columns(of character: Character) -> Int {
        switch character.unicodeScalars.first?.value ?? 0 {
        case 0x1100...0x115F, 0x2E80...0xA4CF, 0xAC00...0xD7A3, 0xF900...0xFAFF, 0xFE30...0xFF60, 0x1F300...: 2
        default: 1
        }
    }
}

extension Style {
    init(environment: (String) -> String?) {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].compactMap(environment).first { !$0.isEmpty } ?? ""
        let encoding = locale.prefix { $0 != "@" }.asciiLowercased
        hasUnicode = encoding.hasSuffix("utf-8") || encoding.hasSuffix("utf8")
        hasColour = (environment("NO_COLOR") ?? "").isEmpty && environment("TERM") != "dumb"
    }
}

extension Satellite {
    private static let letters: [System: String] = [
        .gps: "G", .glonass: "R", .galileo: "E", .beidou: "C", .qzss: "J", .navic: "I", .sbas: "S",
    ]

    /// Its system's letter, as RINEX has it, and its number: G05.
    var label: String { (Self.letters[system] ?? "X") + (number < 10 ? "0" : "") + String(number) }

    var ink: Style.Ink { strength >= 35 ? .green : strength >= 25 ? .yellow : strength > 0 ? .red : .faint }

    func mark(in style: Style) -> Character {
        isUsed ? style.glyph("●", or: "*") : strength > 0 ? style.glyph("○", or: "o") : "x"
    }
}

extension String {
    func padded(to width: Int) -> String { self + String(repeating: " ", count: max(width - count, 0)) }
}
