import Geo
import Geocoder
import PinfixLinux
import PinfixOptions
import PinfixText

// Numbers as people type them: with or without a unit, and with a decimal point or a decimal comma.
extension SettingValue {
    private struct Unit {
        let spellings: [String]
        let factor: Double

        init(_ spellings: [String], _ factor: Double) {
            self.spellings = spellings
            self.factor = factor
        }

        /// A word may be in the plural. A single letter may not, or "ms" would pass for minutes.
        func isSpelled(_ word: String) -> Bool {
            spellings.contains { word == $0 || ($0.count > 1 && word == $0 + "s") }
        }
    }

    func metres(_ range: ClosedRange<Double>) throws(Failure) -> Metres {
        let units = [Unit(["m", "metre", "meter"], 1), Unit(["km"], 1000)]
        return Metres(try quantity(of: "metres", in: range, units: units))
    }

    func duration(_ range: ClosedRange<Double>) throws(Failure) -> Duration {
        let units = [
            Unit(["s", "sec", "second"], 1), Unit(["m", "min", "minute"], 60), Unit(["h", "hr", "hour"], 3600),
        ]
        let seconds = try quantity(of: "seconds", in: range, units: units)
        return .milliseconds(Int((seconds * 1000).rounded()))
    }

    func degrees(_ range: ClosedRange<Double>) throws(Failure) -> Degrees {
        Degrees(try quantity(of: "degrees", in: range, units: [Unit(["°", "deg", "degree"], 1)]))
    }

    /// Reads degrees north or east by the same rules as a position that is typed anywhere else.
    func degrees(along axis: CoordinateAxis) throws(Failure) -> Degrees {
        let range: ClosedRange<Double> = axis == .latitude ? -90...90 : -180...180
        guard let angle = Degrees(parsing: text, along: axis), range.contains(angle.value) else {
            let letter = axis == .latitude ? "S" : "W"
            throw rejection(
                "degrees from \(range.spelled)", remedy: "Write them as in -3.5, 3.5 \(letter) or 3°30'\(letter).")
        }
        return angle
    }

    func bytes() throws(Failure) -> Int {
        let kibibyte = 1024.0
        let units = [
            Unit(["b", "byte"], 1), Unit(["k", "kb", "kib"], kibibyte), Unit(["m", "mb", "mib"], kibibyte * kibibyte),
            Unit(["g", "gb", "gib"], kibibyte * kibibyte * kibibyte),
        ]
        return Int(try quantity(of: "bytes", in: 0...1e12, units: units))
    }

    /// The value in the unit that `unitName` names, which is also the unit of a bare number.
    private func quantity(of unitName: String, in range: ClosedRange<Double>, units: [Unit]) throws(Failure) -> Double {
        func invalid() -> Failure { rejection("\(unitName) from \(range.spelled)") }
        let (number, unitWord) = try numberAndUnit()
        guard let factor = unitWord.isEmpty ? 1 : units.first(where: { $0.isSpelled(unitWord) })?.factor else {
            throw invalid()
        }
        let values = Self.readings(of: number).map { $0 * factor }.filter(range.contains)
        guard let value = values.first else { throw invalid() }
        guard values.count == 1 else {
            throw rejection("one clear number", remedy: "Write a point for decimals, or leave the comma out.")
        }
        return value
    }

    /// Splits "1 500 km" into "1500" and "km".
    private func numberAndUnit() throws(Failure) -> (number: [Unicode.Scalar], unit: String) {
        let scalars = text.unicodeScalars.map { $0 == "−" ? "-" : $0 }
        let number = scalars.prefix { $0.isBlank || "0123456789+-.,".unicodeScalars.contains($0) }
        let groups = number.split { $0.isBlank }
        // A space may separate thousands. "1 30", however, may be degrees and minutes, and is surely not 130.
        for (before, after) in zip(groups, groups.dropFirst()) where before.last?.isDigit == true {
            let digitCount = after.prefix { $0.isDigit }.count
            guard digitCount == 0 || digitCount == 3 else {
                throw rejection("one number", remedy: "Write it with no spaces, and with a point for decimals.")
            }
        }
        let unit = scalars[number.endIndex...].filter { !$0.isBlank }
        return (Array(groups.joined()), String(String.UnicodeScalarView(unit)).asciiLowercased)
    }

    /// What `number` may mean. A comma is a decimal mark, but before exactly three digits it may also mark thousands.
    private static func readings(of number: [Unicode.Scalar]) -> [Double] {
        var spellings = [number.map { $0 == "," ? "." : $0 }]
        let mayMarkThousands = number.lastIndex(of: ",") == number.count - 4 && number.first != "0"
        if mayMarkThousands { spellings.append(number.filter { $0 != "," }) }
        return spellings.compactMap { Double(String(String.UnicodeScalarView($0))) }
    }
}

extension Arguments {
    /// The value of a command's own option, read as a duration in the settings is. `range` is in seconds.
    package func duration(_ name: String, in range: ClosedRange<Double>) throws(Failure) -> Duration? {
        guard let text = value(name) else { return nil }
        do { return try SettingValue(name: "--" + name, text: text).duration(range) } catch {
            throw Failure(.usage, error.cause, remedy: error.remedy ?? "It may have a unit, as in 90s, 10min or 2h.")
        }
    }

    /// The value of a command's own option, read as a length in the settings is.
    package func metres(_ name: String, in range: ClosedRange<Double>) throws(Failure) -> Metres? {
        guard let text = value(name) else { return nil }
        do { return try SettingValue(name: "--" + name, text: text).metres(range) } catch {
            throw Failure(.usage, error.cause, remedy: error.remedy)
        }
    }

    /// The value of a command's own option, read as a direction in degrees.
    package func bearing(_ name: String) throws(Failure) -> Degrees? {
        guard let text = value(name) else { return nil }
        do { return try SettingValue(name: "--" + name, text: text).degrees(0...360) } catch {
            throw Failure(.usage, error.cause, remedy: error.remedy)
        }
    }
}
