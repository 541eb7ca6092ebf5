import Geo
import PinfixText

/// Writes NMEA sentences, field by field. A value of nil gives an empty field.
package struct SentenceWriter: Sendable {
    package static let knotsPerMetrePerSecond: Double = 3600 / 1852

    private var text: TextBuffer = TextBuffer()
    private var bodyStart: Int = 0

    package init() {}

    package var bytes: [UInt8] { text.bytes }

    package mutating func removeAll() { text.removeAll() }

    package mutating func begin(_ address: String) {
        text.append(ascii: "$")
        bodyStart = text.bytes.count
        text.append(address)
    }

    package mutating func end() {
        let checksum = text.bytes[bodyStart...].reduce(0, ^)
        text.append(ascii: "*")
        if checksum < 16 { text.append(ascii: "0") }
        text.append(String(checksum, radix: 16, uppercase: true))
        text.append("\r\n")
    }

    package mutating func skip(_ count: Int = 1) {
        for _ in 0..<count { text.append(ascii: ",") }
    }

    package mutating func add(letter: Unicode.Scalar) {
        skip()
        text.append(ascii: letter)
    }

    package mutating func add(_ number: Int?, width: Int = 1) {
        skip()
        if let number { text.append(number, width: width) }
    }

    package mutating func add(_ number: Double?, decimals: Int) {
        skip()
        if let number { text.append(number, decimals: decimals) }
    }

    /// Adds `hhmmss.sss`.
    package mutating func add(timeOf moment: Timestamp?) {
        skip()
        guard let moment else { return }
        let milliseconds = Int(moment.millisecondOfDay)
        let seconds = milliseconds / 1000
        text.append(seconds / 3600, width: 2)
        text.append(seconds / 60 % 60, width: 2)
        text.append(seconds % 60, width: 2)
        text.append(ascii: ".")
        text.append(milliseconds % 1000, width: 3)
    }

    /// Adds `ddmmyy`.
    package mutating func add(dateOf moment: Timestamp?) {
        guard let parts = moment?.date?.parts else { return skip() }
        add(parts.day * 10_000 + parts.month * 100 + parts.year % 100, width: 6)
    }

    /// Adds latitude, N or S, longitude, and E or W. The minutes have five decimals, which is about 2 cm.
    package mutating func add(_ coordinate: Coordinate?) {
        guard let coordinate else { return skip(4) }
        add(angle: coordinate.latitude, degreeDigits: 2, side: coordinate.latitude < 0 ? "S" : "N")
        add(angle: coordinate.longitude, degreeDigits: 3, side: coordinate.longitude < 0 ? "W" : "E")
    }

    private mutating func add(angle: Double, degreeDigits: Int, side: Unicode.Scalar) {
        let perMinute = 100_000
        let units = Int((abs(angle) * 60 * Double(perMinute)).rounded())
        let minutes = units / perMinute
        add(minutes / 60 * 100 + minutes % 60, width: degreeDigits + 2)
        text.append(ascii: ".")
        text.append(units % perMinute, width: 5)
        add(letter: side)
    }
}
