/// The house numbers along an interpolation line: 1, 3 … 21, or 7a, 7b … 7f.
package struct NumberSeries: Equatable {
    /// What stands before the part that counts, such as "7" or the "114-" of a number in Queens.
    private var prefix: String
    private var first: Int
    private var last: Int
    private var step: Int
    /// The least number of digits, or 0 where letters count.
    private var width: Int

    /// `rule` is the value of `addr:interpolation`. Returns nil if the ends do not fit it or have nothing between them.
    package init?(from start: String, to end: String, rule: String) {
        if rule == "alphabetic" {
            let from = Self.lettered(start, like: end)
            let to = Self.lettered(end, like: start)
            guard let low = from.utf8.last, let high = to.utf8.last, Self.isLetter(low), Self.isLetter(high),
                low & 0x20 == high & 0x20, from.dropLast() == to.dropLast()
            else { return nil }
            prefix = String(from.dropLast())
            first = Int(low)
            last = Int(high)
            step = 1
            width = 0
        } else {
            guard let from = Self.split(start), let to = Self.split(end), from.prefix == to.prefix else { return nil }
            guard let stride = rule == "all" ? 1 : rule == "odd" || rule == "even" ? 2 : Int(rule), stride > 0
            else { return nil }
            prefix = from.prefix
            first = from.number
            last = to.number
            step = stride
            width = min(from.width, to.width)
            // An odd line may end at an even corner house, which is then no part of its series.
            if rule == "odd" || rule == "even", (last - first) % 2 != 0 {
                let inward = (last - first).signum()
                if (first % 2 == 1) == (rule == "odd") { last -= inward } else { first += inward }
            }
            guard (last - first) % step == 0 else { return nil }
        }
        guard first != last, prefix.utf8.count < 64 else { return nil }
    }

    init?(stored text: String) {
        let parts = text.split(separator: " ", maxSplits: 4, omittingEmptySubsequences: false)
        let numbers = parts.prefix(4).compactMap { Int($0) }.filter { (0..<1_000_000).contains($0) }
        guard parts.count == 5, numbers.count == 4, numbers[2] > 0, numbers[3] < 8 else { return nil }
        first = numbers[0]
        last = numbers[1]
        step = numbers[2]
        width = numbers[3]
        prefix = String(parts[4])
    }

    package var stored: String { "\(first) \(last) \(step) \(width) \(prefix)" }

    /// The number that lies nearest to `share` of the way from the first to the last.
    func number(at share: Double) -> String {
        let steps = (Double((last - first) / step) * (share > 0 ? min(share, 1) : 0)).rounded()
        let value = first + Int(steps) * step
        guard width > 0 else { return prefix + String(Unicode.Scalar(UInt8(truncatingIfNeeded: value))) }
        let digits = String(value)
        return prefix + String(repeating: "0", count: max(0, width - digits.utf8.count)) + digits
    }

    /// A plain "7" at one end of a line to "7f" stands where "7a" would.
    private static func lettered(_ number: String, like other: String) -> String {
        guard number == other.dropLast(), let letter = other.utf8.last else { return number }
        return number + (letter & 0x20 == 0 ? "A" : "a")
    }

    /// The last run of digits and what stands before it. A suffix, as in "12a", belongs to that house alone.
    private static func split(_ text: String) -> (prefix: String, number: Int, width: Int)? {
        let bytes = Array(text.utf8)
        guard let end = bytes.lastIndex(where: isDigit) else { return nil }
        let start = bytes[..<end].lastIndex { !isDigit($0) }.map { $0 + 1 } ?? 0
        guard end - start < 6, let number = Int(String(decoding: bytes[start...end], as: UTF8.self)) else { return nil }
        return (String(decoding: bytes[..<start], as: UTF8.self), number, end - start + 1)
    }

    private static func isDigit(_ byte: UInt8) -> Bool { byte &- 0x30 < 10 }
    private static func isLetter(_ byte: UInt8) -> Bool { (byte | 0x20) &- 0x61 < 26 }
}
