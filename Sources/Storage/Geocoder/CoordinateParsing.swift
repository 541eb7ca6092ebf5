import Geo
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
        guard let (latitude, longitude) = Angle.plainPair(in: text) ?? Angle.pair(in: text) else {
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

/// RFC 5870: `geo:47.14,9.52,455;u=10`, and Android's `geo:0,0?q=47.14,9.52(label)`.
private enum GeoLink {
    /// The latitude and longitude as text, or nil if `text` is no such link.
    static func position(in text: String) -> String? {
        guard let colon = text.utf8.firstIndex(of: UInt8(ascii: ":")) else { return nil }
        let scheme = String(text.unicodeScalars[..<colon].filter { !$0.isBlank && !$0.isWrapper })
        guard scheme.asciiLowercased == "geo" else { return nil }
        let parts = text[colon...].trimmed[...].unicodeScalars.dropFirst().split {
            $0 == ";" || $0 == "?" || $0 == "&"
        }
        let parameters = parts.dropFirst().map { String($0).asciiLowercased }
        if parameters.contains(where: { $0.hasPrefix("crs=") && !$0.hasPrefix("crs=wgs84") }) { return nil }
        let path = parts.first?.split(separator: ",") ?? []
        guard path.count == 2 || path.count == 3 else { return nil }
        let position = String(path[0]) + ", " + String(path[1])
        let isPlaceholder = position.unicodeScalars.allSatisfy {
            $0 == "0" || $0 == "." || $0 == "," || $0.isBlank
        }
        guard isPlaceholder, let query = parameters.first(where: { $0.hasPrefix("q=") }) else { return position }
        return String(query.unicodeScalars.dropFirst(2).prefix { $0 != "(" })
    }
}

/// One half of a position: degrees, perhaps minutes and seconds, and perhaps a word that names its axis.
private struct Angle {
    var degrees: Double = 0
    var axis: CoordinateToken.Axis?
    var partCount: Int = 0
    var hasUnits: Bool = false

    /// Only `-33.86,151.21`, which is how programs write a list of positions, and is read five times faster.
    static func plainPair(in text: String) -> (latitude: Double, longitude: Double)? {
        var contiguous = text
        return contiguous.withUTF8 { bytes in
            var reader = RawReader(UnsafeRawBufferPointer(bytes))
            guard let latitude = reader.decimal(endedBy: UInt8(ascii: ",")), !reader.isAtEnd,
                let longitude = reader.decimal(endedBy: 0), reader.isAtEnd, bytes.last != 0
            else { return nil }
            return (latitude, longitude)
        }
    }

    static func pair(in text: String) -> (latitude: Double, longitude: Double)? {
        let numbers = GeoLink.position(in: text) ?? text
        return pair(in: numbers, mark: ".") ?? pair(in: numbers, mark: ",")
    }

    private static func pair(in text: String, mark: Unicode.Scalar) -> (latitude: Double, longitude: Double)? {
        guard let tokens = CoordinateToken.scan(text, decimalMark: mark), tokens.count >= 2 else { return nil }
        var found: (latitude: Double, longitude: Double)?
        for cut in 1..<tokens.count {
            let rest = tokens[(tokens[cut] == .separator ? cut + 1 : cut)...]
            guard let first = Angle(tokens[..<cut]), let second = Angle(rest), first.pairs(with: second) else {
                continue
            }
            // Bare numbers such as "47 8 9 31" could as well be two positions.
            if first.partCount > 1, !first.hasUnits, first.axis == nil, tokens[cut] != .separator { continue }
            guard found == nil else { return nil }
            found = first.axis == .longitude ? (second.degrees, first.degrees) : (first.degrees, second.degrees)
        }
        return found
    }

    private func pairs(with other: Angle) -> Bool {
        guard axis == nil, other.axis == nil else { return axis != nil && other.axis != nil && axis != other.axis }
        return partCount == other.partCount || (hasUnits && other.hasUnits)
    }

    private init?(_ all: ArraySlice<CoordinateToken>) {
        var tokens = all
        var hemisphereSign: Double?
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
        for token in tokens {
            guard case .number(let number) = token, partCount < 3 else { return nil }
            guard number.place == nil || number.place == partCount else { return nil }
            guard number.isWhole || partCount == tokens.count - 1 else { return nil }
            guard partCount == 0 || (number.value < 60 && !number.isNegative) else { return nil }
            degrees += number.value / (partCount == 0 ? 1 : partCount == 1 ? 60 : 3600)
            isNegative = isNegative || number.isNegative
            hasUnits = hasUnits || number.place != nil
            partCount += 1
        }
        guard partCount > 0, !(isNegative && hemisphereSign == 1) else { return nil }
        if isNegative || hemisphereSign == -1 { degrees = 0 - degrees }
    }
}

extension RawReader {
    /// A number with a point and up to 15 digits, all of which a `Double` holds exactly.
    fileprivate mutating func decimal(endedBy end: UInt8) -> Double? {
        var next = byte()
        let isNegative = next == UInt8(ascii: "-")
        if isNegative { next = byte() }
        var digits = 0.0
        var scale = 1.0
        while next &- 0x30 < 10 {
            digits = digits * 10 + Double(next & 15)
            next = byte()
        }
        guard next == UInt8(ascii: ".") else { return nil }
        next = byte()
        while next &- 0x30 < 10 {
            digits = digits * 10 + Double(next & 15)
            scale *= 10
            next = byte()
        }
        guard next == end, scale > 1, max(digits, scale) <= 1e15 else { return nil }
        return isNegative ? 0 - digits / scale : digits / scale
    }
}
