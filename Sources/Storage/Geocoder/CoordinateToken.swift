import Glibc
import PinfixText

/// A piece of a written position.
enum CoordinateToken: Equatable {
    enum Axis { case latitude, longitude }

    struct Number: Equatable {
        var value: Double
        var isNegative: Bool
        var isWhole: Bool
        /// 0, 1 or 2 if a sign for degrees, minutes or seconds follows.
        var place: Int?
    }

    case number(Number)
    /// A hemisphere, or a label such as "lat", which has no sign.
    case word(Axis, sign: Double?)
    case separator

    /// Returns nil if `text` holds anything that is no part of a position.
    static func scan(_ text: String, decimalMark: Unicode.Scalar) -> [CoordinateToken]? {
        guard text.utf8.count <= 1024 else { return nil }
        var scanner = Scanner(scalars: Array(text.unicodeScalars), decimalMark: decimalMark)
        var tokens: [CoordinateToken] = []
        tokens.reserveCapacity(4)
        // Spreadsheets may bracket a negative number, so a bracket around only one half is refused.
        var isClosed = false
        while let next = scanner.peek() {
            if next == ")" || (next == "(" && !tokens.isEmpty) { isClosed = true }
            if next.isBlank || next.isWrapper {
                scanner.position += 1
            } else if next == "," || next == ";" || next == "/" || next == "|" || next == "，" {
                scanner.position += 1
                if !tokens.isEmpty { tokens.append(.separator) }
            } else {
                guard !isClosed, tokens.count < 16, let token = next.isLetter ? scanner.word() : scanner.number() else {
                    return nil
                }
                tokens.append(token)
            }
        }
        while tokens.last == .separator { tokens.removeLast() }
        // With fewer decimal commas, as in "47,14,9", there is no telling which comma divides.
        return decimalMark == "." || scanner.fractionCount == 2 ? tokens : nil
    }
}

private struct Scanner {
    let scalars: [Unicode.Scalar]
    let decimalMark: Unicode.Scalar
    var position: Int = 0
    var fractionCount: Int = 0

    func peek(_ ahead: Int = 0) -> Unicode.Scalar? {
        position + ahead < scalars.count ? scalars[position + ahead] : nil
    }

    mutating func word() -> CoordinateToken? {
        let letters = scalars[position...].prefix { $0.isLetter }
        position += letters.count
        while let next = peek(), next.isBlank || next.isWrapper || next == ":" || next == "=" { position += 1 }
        return switch String(String.UnicodeScalarView(letters)).asciiLowercased {
        case "n", "north": .word(.latitude, sign: 1)
        case "s", "south": .word(.latitude, sign: -1)
        case "e", "east": .word(.longitude, sign: 1)
        case "w", "west": .word(.longitude, sign: -1)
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
        guard wholeCount + decimals > 0, wholeCount + decimals < 100, peek() != "." else { return nil }
        let value = digits / pow(10, Double(decimals) - exponent())
        guard value.isFinite else { return nil }
        return .number(.init(value: value, isNegative: isNegative, isWhole: decimals == 0, place: unit()))
    }

    private mutating func read(into digits: inout Double) -> Int {
        let start = position
        while let digit = peek()?.digit {
            digits = digits * 10 + digit
            position += 1
        }
        return position - start
    }

    /// Programs print small numbers as "1e-05". Without the sign, E is a hemisphere.
    private mutating func exponent() -> Double {
        guard peek() == "e" || peek() == "E", let sign = peek(1), sign == "-" || sign == "+", peek(2)?.digit != nil
        else { return 0 }
        position += 2
        var power = 0.0
        _ = read(into: &power)
        return sign == "-" ? -power : power
    }

    private mutating func unit() -> Int? {
        let gap = peek() == " " ? 1 : 0
        guard let sign = peek(gap) else { return nil }
        if sign.isDegreeSign {
            position += gap + 1
            return 0
        }
        // A quote after a number that follows no degree sign only closes a quotation.
        guard sign.isPrime || sign.isDoublePrime, followsDegrees else { return nil }
        let isDoubled = sign.isPrime && peek(gap + 1)?.isPrime == true
        position += gap + (isDoubled ? 2 : 1)
        return sign.isPrime && !isDoubled ? 1 : 2
    }

    private var followsDegrees: Bool {
        let before = scalars[..<position].last { $0.digit == nil && $0 != decimalMark && $0 != " " }
        return before?.isDegreeSign == true
            || (before?.isPrime == true && scalars[..<position].contains { $0.isDegreeSign })
    }
}

extension Unicode.Scalar {
    /// A quote or a bracket.
    var isWrapper: Bool {
        switch self {
        case "(", ")", "[", "]", "{", "}", "<", ">", "«", "»", "„": true
        default: isPrime || isDoublePrime
        }
    }

    fileprivate var digit: Double? { value &- 0x30 < 10 || value &- 0xFF10 < 10 ? Double(value & 15) : nil }
    fileprivate var isLetter: Bool { (value | 0x20) &- 0x61 < 26 }
    fileprivate var isMinus: Bool { self == "-" || self == "−" || ("\u{2010}"..."\u{2014}").contains(self) }
    fileprivate var isDegreeSign: Bool { self == "°" || self == "º" || self == "˚" || self == "*" }
    fileprivate var isPrime: Bool { self == "'" || self == "′" || self == "’" || self == "‘" || self == "´" }
    fileprivate var isDoublePrime: Bool { self == "\"" || self == "″" || self == "”" || self == "“" }
}
