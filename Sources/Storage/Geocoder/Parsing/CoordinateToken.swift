import Glibc
import PinfixText

package enum CoordinateAxis { case latitude, longitude }

/// A piece of a written position.
enum CoordinateToken: Equatable {
    /// The raw value is the unit's position within an angle.
    enum Unit: Int {
        case degrees, minutes, seconds

        var countInDegree: Double {
            switch self {
            case .degrees: 1
            case .minutes: 60
            case .seconds: 3600
            }
        }
    }

    struct Number: Equatable {
        /// The number without its sign.
        var value: Double
        var isNegative: Bool
        var isWhole: Bool
        /// The unit whose sign follows the number, if any.
        var unit: Unit?
    }

    case number(Number)
    /// A hemisphere such as "S", or a label such as "lat". A label has no sign.
    case word(CoordinateAxis, sign: FloatingPointSign?)
    case separator

    /// No position is written with more bytes or tokens than these. The limits bound the work on other text.
    private static let mostBytes: Int = 1024
    private static let mostTokens: Int = 16

    /// Splits `text` into tokens. Returns nil if it holds anything that cannot be part of a position.
    static func scan(_ text: String, decimalMark: Unicode.Scalar) -> [CoordinateToken]? {
        guard text.utf8.count <= mostBytes else { return nil }
        var scanner = Scanner(scalars: text.unicodeScalars.map { $0.narrowed }, decimalMark: decimalMark)
        var tokens: [CoordinateToken] = []
        // Spreadsheets may write a negative number in round brackets. So brackets must enclose the whole position:
        // no number may follow a closing bracket, or an opening one that is not at the start.
        var isClosed = false
        while let next = scanner.peek() {
            if next == ")" || (next == "(" && !tokens.isEmpty) { isClosed = true }
            if next.isBlank || next.isQuoteOrBracket {
                scanner.position += 1
            } else if next.isSeparator {
                scanner.position += 1
                if !tokens.isEmpty { tokens.append(.separator) }
            } else {
                guard !isClosed, tokens.count < mostTokens else { return nil }
                guard let token = next.isLetter ? scanner.word() : scanner.number() else { return nil }
                tokens.append(token)
            }
        }
        while tokens.last == .separator { tokens.removeLast() }
        // With decimal commas, both halves must have decimals. In "47,14,9", either comma could separate the halves.
        if decimalMark == ",", scanner.fractionCount != 2 { return nil }
        return tokens
    }
}

private struct Scanner {
    /// A longer run of digits is no coordinate, and could overflow a `Double`.
    private static let mostDigits: Int = 99
    private static let degreeWords: [String] = ["deg", "degs", "degree", "degrees"]

    let scalars: [Unicode.Scalar]
    let decimalMark: Unicode.Scalar
    var position: Int = 0
    /// How many of the numbers so far have had decimals.
    var fractionCount: Int = 0

    func peek(_ ahead: Int = 0) -> Unicode.Scalar? {
        position + ahead < scalars.count ? scalars[position + ahead] : nil
    }

    mutating func word() -> CoordinateToken? {
        let letters = scalars[position...].prefix { $0.isLetter }
        position += letters.count
        while let next = peek(), next.isBlank || next.isQuoteOrBracket || next == ":" || next == "=" { position += 1 }
        return switch String(String.UnicodeScalarView(letters)).asciiLowercased {
        case "n", "north": .word(.latitude, sign: .plus)
        case "s", "south": .word(.latitude, sign: .minus)
        case "e", "east": .word(.longitude, sign: .plus)
        case "w", "west": .word(.longitude, sign: .minus)
        case "lat", "latitude": .word(.latitude, sign: nil)
        case "lon", "lng", "long", "longitude": .word(.longitude, sign: nil)
        default: nil
        }
    }

    mutating func number() -> CoordinateToken? {
        let isNegative = peek()?.isMinus == true
        if isNegative || peek() == "+" { position += 1 }
        var digits = 0.0
        let wholeCount = read(into: &digits)
        var decimals = 0
        if peek() == decimalMark, peek(1)?.digit != nil {
            position += 1
            decimals = read(into: &digits)
            fractionCount += 1
        } else if peek() == "." {
            position += 1
        }
        guard (1...Self.mostDigits).contains(wholeCount + decimals), peek() != "." else { return nil }
        let value = digits / pow(10, Double(decimals) - exponent())
        guard value.isFinite else { return nil }
        return .number(
            CoordinateToken.Number(value: value, isNegative: isNegative, isWhole: decimals == 0, unit: unit()))
    }

    /// Appends a run of digits to `digits`, and returns how many there were.
    private mutating func read(into digits: inout Double) -> Int {
        let start = position
        while let digit = peek()?.digit {
            digits = digits * 10 + digit
            position += 1
        }
        return position - start
    }

    /// Reads the exponent of a number such as "1e-05". It must have a sign, because otherwise the E means east.
    private mutating func exponent() -> Double {
        guard peek() == "e" || peek() == "E", let sign = peek(1), sign == "-" || sign == "+", peek(2)?.digit != nil
        else { return 0 }
        position += 2
        var power = 0.0
        _ = read(into: &power)
        return sign == "-" ? -power : power
    }

    /// Reads the sign for degrees, minutes or seconds that follows a number, perhaps after one space.
    private mutating func unit() -> CoordinateToken.Unit? {
        let gap = peek() == " " ? 1 : 0
        guard let sign = peek(gap) else { return nil }
        if sign.isDegreeSign {
            position += gap + 1
            return .degrees
        }
        let letters = scalars[(position + gap)...].prefix { $0.isLetter }
        if Self.degreeWords.contains(String(String.UnicodeScalarView(letters)).asciiLowercased) {
            position += gap + letters.count
            return .degrees
        }
        // A quote means minutes or seconds only after degrees. Otherwise it closes a quotation, as in '47.14'.
        guard sign.isPrime || sign.isDoublePrime, followsDegrees else { return nil }
        position += gap + 1
        if sign.isDoublePrime { return .seconds }
        guard peek()?.isPrime == true else { return .minutes }
        // Two single quotes stand for a double one.
        position += 1
        return .seconds
    }

    /// Whether the number that was just read comes directly after degrees, or after degrees and minutes.
    private var followsDegrees: Bool {
        let earlier = scalars[..<position]
        guard let sign = earlier.last(where: { $0.digit == nil && $0 != decimalMark && $0 != " " }) else {
            return false
        }
        return sign.isDegreeSign || (sign.isPrime && earlier.contains { $0.isDegreeSign })
    }
}

extension Unicode.Scalar {
    var isQuoteOrBracket: Bool {
        switch self {
        case "(", ")", "[", "]", "{", "}", "<", ">", "«", "»", "„": true
        default: isPrime || isDoublePrime
        }
    }

    /// East Asian keyboards type digits, points, signs and letters in full width. This is the ASCII form of those.
    fileprivate var narrowed: Unicode.Scalar {
        let fullWidth: ClosedRange<Unicode.Scalar> = "！"..."～"
        guard fullWidth.contains(self) else { return self }
        return Unicode.Scalar(UInt8(ascii: "!") + UInt8(value - fullWidth.lowerBound.value))
    }

    fileprivate var digit: Double? { isDigit ? Double(value - UInt32(UInt8(ascii: "0"))) : nil }
    fileprivate var isLetter: Bool { ("a"..."z").contains(self) || ("A"..."Z").contains(self) }
    fileprivate var isSeparator: Bool { self == "," || self == ";" || self == "/" || self == "|" }
    /// The ASCII hyphen, the true minus sign, or one of the dashes that word processors put in their place.
    fileprivate var isMinus: Bool { self == "-" || self == "−" || ("\u{2010}"..."\u{2014}").contains(self) }
    fileprivate var isDegreeSign: Bool { self == "°" || self == "º" || self == "˚" || self == "*" }
    fileprivate var isPrime: Bool { self == "'" || self == "′" || self == "’" || self == "‘" || self == "´" }
    fileprivate var isDoublePrime: Bool { self == "\"" || self == "″" || self == "”" || self == "“" }
}
