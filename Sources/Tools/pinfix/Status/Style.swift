import Geo
import PinfixText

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

    init(hasColour: Bool, hasUnicode: Bool) {
        self.hasColour = hasColour
        self.hasUnicode = hasUnicode
    }

    init(environment: (String) -> String?) {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].compactMap(environment).first { !$0.isEmpty } ?? ""
        let encoding = locale.prefix { $0 != "@" }.asciiLowercased
        hasUnicode = encoding.hasSuffix("utf-8") || encoding.hasSuffix("utf8")
        hasColour = (environment("NO_COLOR") ?? "").isEmpty && environment("TERM") != "dumb"
    }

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

extension Satellite {
    /// Its system's letter, as RINEX has it, and its number: G05.
    var label: String {
        let letter =
            switch system {
            case .gps: "G"
            case .glonass: "R"
            case .galileo: "E"
            case .beidou: "C"
            case .qzss: "J"
            case .navic: "I"
            case .sbas: "S"
            case .other: "X"
            }
        return letter + (number < 10 ? "0" : "") + String(number)
    }

    var ink: Style.Ink { strength >= 35 ? .green : strength >= 25 ? .yellow : strength > 0 ? .red : .faint }

    func mark(in style: Style) -> Character {
        isUsed ? style.glyph("●", or: "*") : strength > 0 ? style.glyph("○", or: "o") : "x"
    }
}

extension String {
    func padded(to width: Int) -> String { self + String(repeating: " ", count: max(width - count, 0)) }
}
