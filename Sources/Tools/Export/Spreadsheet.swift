import PinfixText

/// Which texts a spreadsheet would run as a formula, or change into another type, when it opens a CSV file.
enum Spreadsheet {
    /// The first three letters of each word that Excel accepts in a date, a time or a number: the months in English,
    /// German and Dutch, AM and PM, and the E of an exponent.
    private static let wordsInValues: [String] =
        "jan feb mar apr may mai mei jun jul aug sep oct okt nov dec dez a p am pm e".words
    /// Excel shows a whole number of more digits than this with an exponent.
    private static let longestPlainInteger: Int = 11
    /// The length of a date with a time, such as `2026-12-25 08:14:03`.
    private static let longestValue: Int = 19

    static func looksLikeFormula(_ text: String) -> Bool {
        text.unicodeScalars.first { !$0.isBlank }.map(startsFormula) ?? false
    }

    /// Whether Excel may turn the text into a number, a date or a truth value, as it does with `007`, `3-4`, `May 1`
    /// and `true`, even in quotes. Such a text has no quote in it, so it is safe to put inside a formula's string.
    static func excelWouldConvert(_ text: String) -> Bool {
        guard text.utf8.count <= longestValue else { return false }
        let lower = text.asciiLowercased
        if lower == "true" || lower == "false" { return true }
        // A plain whole number looks the same as a number and as a text.
        if text.utf8.count <= longestPlainInteger, Int(text).map({ String($0) }) == text { return false }
        let scalars = lower.unicodeScalars
        guard scalars.contains(where: isDigit), scalars.allSatisfy(mayBeInValue) else { return false }
        let words = scalars.split { !isLetter($0) }
        return words.allSatisfy { wordsInValues.contains(String($0.prefix(3))) }
    }

    /// Puts an apostrophe before each formula that follows a semicolon or a line end within `text`.
    ///
    /// In a locale whose CSV separator is the semicolon, Excel ignores our quotes and starts a new cell at those
    /// places.
    static func guardingFormulasAfterSeparators(in text: String) -> String {
        guard text.containsByte(where: isSeparator) else { return text }
        var guarded = String.UnicodeScalarView()
        var isAtCellStart = false
        for scalar in text.unicodeScalars {
            if isAtCellStart, startsFormula(scalar) { guarded.append("'") }
            guarded.append(scalar)
            if scalar.isASCII, isSeparator(UInt8(ascii: scalar)) {
                isAtCellStart = true
            } else if !scalar.isBlank, scalar != "\"" {
                isAtCellStart = false
            }
        }
        return String(guarded)
    }

    private static func isSeparator(_ byte: UInt8) -> Bool {
        byte == UInt8(ascii: ";") || byte == UInt8(ascii: "\r") || byte == UInt8(ascii: "\n")
    }

    private static func startsFormula(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar {
        case "=", "+", "-", "@", "＝", "＋", "－", "＠": true
        default: false
        }
    }

    private static func mayBeInValue(_ scalar: Unicode.Scalar) -> Bool {
        isLetter(scalar) || isDigit(scalar) || " .,:/-+%$€£()".unicodeScalars.contains(scalar)
    }

    private static func isLetter(_ scalar: Unicode.Scalar) -> Bool { ("a"..."z").contains(scalar) }

    private static func isDigit(_ scalar: Unicode.Scalar) -> Bool { ("0"..."9").contains(scalar) }
}
