import Geo
import PinfixAddressIndex
import PinfixText

/// Why a text is not a position.
public struct CoordinateError: Error, Hashable, Sendable, CustomStringConvertible {
    /// What is wrong with the text, and how to write it.
    public let description: String
}

extension Coordinate {
    /// Reads a position as people paste it: `-33.86 151.21`, `47.14,9.52`, `47°08'21"N 9°31'21"E` or a `geo:` link.
    ///
    /// Latitude comes first, unless hemisphere letters or labels say otherwise.
    public init(parsing text: String) throws(CoordinateError) {
        guard let (latitude, longitude) = plainPosition(in: text) ?? Angle.position(in: text) else {
            throw CoordinateError(
                description: "\(text.trimmed.cited) is not a position. "
                    + "Write latitude and longitude, as in 47.14,9.52 or 47°08'21\"N 9°31'21\"E.")
        }
        guard let coordinate = Coordinate(latitude: latitude, longitude: longitude) else {
            let rule =
                abs(latitude) > 90
                ? "Latitude comes first and runs from -90 to 90." : "Longitude runs from -180 to 180."
            throw CoordinateError(description: "\(text.trimmed.cited) is out of range. \(rule)")
        }
        self = coordinate
    }
}

extension Degrees {
    /// Reads one half of a position, in any form that `Coordinate(parsing:)` takes: `-33.86`, `33,86 S`, `0 07.65 W`.
    ///
    /// Returns nil if `text` is no angle, or names the other axis. The range is not checked.
    package init?(parsing text: String, along axis: CoordinateAxis) {
        guard let degrees = Angle.degrees(in: text, along: axis) else { return nil }
        self.init(degrees)
    }
}

/// Reads only the form `-33.86,151.21`, in which programs write lists of positions, and returns nil for any other.
///
/// `Angle.position(in:)` gives the same numbers, but is several times slower.
private func plainPosition(in text: String) -> (latitude: Double, longitude: Double)? {
    var text = text
    return text.withUTF8 { bytes in
        guard let comma = bytes.firstIndex(of: UInt8(ascii: ",")), let latitude = plainDecimal(bytes[..<comma]),
            let longitude = plainDecimal(bytes[(comma + 1)...])
        else { return nil }
        return (latitude, longitude)
    }
}

/// Reads a number with a decimal point and up to 15 digits, which a `Double` holds exactly.
private func plainDecimal(_ text: Slice<UnsafeBufferPointer<UInt8>>) -> Double? {
    let isNegative = text.first == UInt8(ascii: "-")
    var digits = 0.0
    var scale = 1.0
    var isAfterPoint = false
    for byte in text.dropFirst(isNegative ? 1 : 0) {
        if byte.isASCIIDigit {
            digits = digits * 10 + Double(byte - UInt8(ascii: "0"))
            if isAfterPoint { scale *= 10 }
        } else if byte == UInt8(ascii: "."), !isAfterPoint {
            isAfterPoint = true
        } else {
            return nil
        }
    }
    guard scale > 1, max(digits, scale) <= 1e15 else { return nil }
    // Subtracting from 0, unlike negating, turns "-0.0" into a plain 0.
    return isNegative ? 0 - digits / scale : digits / scale
}

/// Reads the links of RFC 5870, such as `geo:47.14,9.52,455;u=10`, and Android's form `geo:0,0?q=47.14,9.52(label)`.
private enum GeoLink {
    /// Returns the part of the link that holds the latitude and the longitude, or nil if `text` is no such link.
    static func position(in text: String) -> String? {
        guard let colon = text.utf8.firstIndex(of: UInt8(ascii: ":")) else { return nil }
        let scheme = String(text.unicodeScalars[..<colon].filter { !$0.isBlank && !$0.isQuoteOrBracket })
        guard scheme.asciiLowercased == "geo" else { return nil }

        let afterColon = text[colon...].trimmed[...].unicodeScalars.dropFirst()
        let parts = afterColon.split { $0 == ";" || $0 == "?" || $0 == "&" }
        let parameters = parts.dropFirst().map { String($0).asciiLowercased }
        let hasOtherDatum = parameters.contains { $0.hasPrefix("crs=") && !$0.hasPrefix("crs=wgs84") }
        // A third number is the altitude.
        let numbers = parts.first?.split(separator: ",") ?? []
        guard !hasOtherDatum, numbers.count == 2 || numbers.count == 3 else { return nil }

        let position = String(numbers[0]) + ", " + String(numbers[1])
        let isZero = position.unicodeScalars.allSatisfy { $0 == "0" || $0 == "." || $0 == "," || $0.isBlank }
        guard isZero, let query = parameters.first(where: { $0.hasPrefix("q=") }) else { return position }
        return String(query.unicodeScalars.dropFirst("q=".count).prefix { $0 != "(" })
    }
}

/// One half of a written position: degrees, perhaps minutes and seconds, and perhaps a word that names its axis.
private struct Angle {
    private var degrees: Double = 0
    private var axis: CoordinateAxis?
    /// 1 for degrees alone, 2 with minutes, and 3 with seconds too.
    private var partCount: Int = 0
    /// Whether any part has a sign for degrees, minutes or seconds.
    private var hasUnits: Bool = false

    /// Reads a position in any supported form. Returns nil if `text` is none, or could be read in two ways.
    static func position(in text: String) -> (latitude: Double, longitude: Double)? {
        let numbers = GeoLink.position(in: text) ?? text
        return position(in: numbers, decimalMark: ".") ?? position(in: numbers, decimalMark: ",")
    }

    static func degrees(in text: String, along axis: CoordinateAxis) -> Double? {
        guard let tokens = CoordinateToken.scan(closingGaps(in: text), decimalMark: "."), let angle = Angle(tokens[...])
        else { return nil }
        // Bare numbers such as "47 8" could be degrees and minutes, or a whole position.
        if angle.partCount > 1, !angle.hasUnits, angle.axis == nil { return nil }
        return angle.axis == nil || angle.axis == axis ? angle.degrees : nil
    }

    /// Turns "− 47, 139 270" into "−47.139270". In a single angle a comma can only be a decimal mark, and a space
    /// matters only after a word, or between two numbers such as degrees and minutes.
    private static func closingGaps(in text: String) -> String {
        var scalars = String.UnicodeScalarView()
        var hasDecimals = false
        for group in text.unicodeScalars.split(whereSeparator: { $0.isBlank }) {
            let digitCount = group.prefix { $0.isDigit }.count
            let continuesDecimals = hasDecimals && digitCount == 3
            if scalars.last?.isDigit == true, digitCount > 0, !continuesDecimals { scalars.append(" ") }
            if scalars.last?.properties.isAlphabetic == true { scalars.append(" ") }
            scalars += group.map { $0 == "," ? "." : $0 }
            if group.contains(".") || group.contains(",") { hasDecimals = true }
        }
        return String(scalars)
    }

    /// Tries every way to cut the tokens in two, and succeeds if exactly one gives a pair of angles.
    private static func position(in text: String, decimalMark: Unicode.Scalar) -> (latitude: Double, longitude: Double)?
    {
        guard let tokens = CoordinateToken.scan(text, decimalMark: decimalMark), tokens.count >= 2 else { return nil }
        var found: (latitude: Double, longitude: Double)?
        for cut in 1..<tokens.count {
            let isAtSeparator = tokens[cut] == .separator
            let rest = tokens[cut...].dropFirst(isAtSeparator ? 1 : 0)
            guard let first = Angle(tokens[..<cut]), let second = Angle(rest), first.pairs(with: second) else {
                continue
            }
            // Refuse bare numbers such as "47 8 9 31". They could be degrees and minutes, or two positions.
            if first.partCount > 1, !first.hasUnits, first.axis == nil, !isAtSeparator { continue }
            guard found == nil else { return nil }
            found = first.axis == .longitude ? (second.degrees, first.degrees) : (first.degrees, second.degrees)
        }
        return found
    }

    /// Two angles make a position if they name different axes, or if neither names one and they are written alike.
    private func pairs(with other: Angle) -> Bool {
        switch (axis, other.axis) {
        case (.some, .some): axis != other.axis
        case (nil, nil): partCount == other.partCount || (hasUnits && other.hasUnits)
        case (.some, nil), (nil, .some): false
        }
    }

    private init?(_ all: ArraySlice<CoordinateToken>) {
        var tokens = all
        var hemisphereSign: FloatingPointSign?
        // A label or a hemisphere may come before the numbers. A hemisphere may also come after them.
        if case .word(let named, let sign) = tokens.first {
            axis = named
            hemisphereSign = sign
            tokens.removeFirst()
        }
        if hemisphereSign == nil, case .word(let named, let sign?) = tokens.last, axis == nil || axis == named {
            axis = named
            hemisphereSign = sign
            tokens.removeLast()
        }

        var isNegative = false
        for (position, token) in tokens.enumerated() {
            // The numbers are degrees, minutes and seconds, in that order. A number's own unit must agree with that.
            guard case .number(let number) = token, let unit = CoordinateToken.Unit(rawValue: position),
                number.unit == nil || number.unit == unit
            else { return nil }
            // Only the last number may have decimals.
            guard number.isWhole || position == tokens.count - 1 else { return nil }
            guard unit == .degrees || (number.value < 60 && !number.isNegative) else { return nil }
            degrees += number.value / unit.countInDegree
            if number.isNegative { isNegative = true }
            if number.unit != nil { hasUnits = true }
        }
        partCount = tokens.count
        // A minus sign contradicts N or E.
        guard partCount > 0, !(isNegative && hemisphereSign == .plus) else { return nil }
        if isNegative || hemisphereSign == .minus { degrees = 0 - degrees }
    }
}
