import PinfixText

/// Whether a terminal can show colours and Unicode.
struct Style: Equatable, Sendable {
    /// The raw values are the terminal's SGR codes.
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
        guard hasColour, ink != .plain, !text.isEmpty else { return text }
        return "\u{1B}[\(ink.rawValue)m\(text)\u{1B}[0m"
    }

    func glyph(_ unicode: Character, or ascii: Character) -> Character { hasUnicode ? unicode : ascii }

    /// Cuts `text` to `columns`. Control characters are escaped, and a character that cannot be shown becomes `?`.
    func fitting(_ text: String, into columns: Int) -> String {
        var room = columns
        var shown = ""
        for original in text.printable {
            let character = hasUnicode || original.isASCII ? original : "?"
            room -= Self.columns(of: character)
            if room < 0 { break }
            shown.append(character)
        }
        return shown
    }

    /// The columns that a character takes on a terminal: two for East Asian scripts and emoji, and otherwise one.
    static func columns(of character: Character) -> Int {
        switch character.unicodeScalars.first?.value ?? 0 {
        case 0x1100...0x115F, 0xAC00...0xD7A3: 2  // Hangul
        case 0x2E80...0xA4CF, 0xF900...0xFAFF: 2  // Chinese characters, kana and Yi
        case 0xFE30...0xFF60: 2  // Full-width forms
        case 0x1F300...: 2  // Emoji, and the rarer Chinese characters
        default: 1
        }
    }
}

extension Style {
    /// Reads the style from the locale's variables, `NO_COLOR` and `TERM`.
    init(environment: (String) -> String?) {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].compactMap(environment).first { !$0.isEmpty } ?? ""
        // A locale's name may end in a modifier, as in sr_RS.UTF-8@latin.
        let name = locale.prefix { $0 != "@" }.asciiLowercased
        hasUnicode = name.hasSuffix("utf-8") || name.hasSuffix("utf8")
        hasColour = (environment("NO_COLOR") ?? "").isEmpty && environment("TERM") != "dumb"
    }
}
