import PinfixText

/// The house numbers along an interpolation line: 1, 3 … 21, or 7a, 7b … 7f.
package struct NumberSeries: Equatable {
    /// A longer prefix is no house number, and the limit keeps a feature small enough for a leaf.
    private static let longestPrefix: Int = 63
    /// The part that counts has at most six digits.
    private static let numberRange: Range<Int> = 0..<1_000_000
    private static let mostDigits: Int = 6

    /// The text before the part that counts: the "7" of "7a", or the "114-" of "114-81" in Queens.
    private var prefix: String
    /// The first and the last number, or the ASCII codes of the first and the last letter.
    private var first: Int
    private var last: Int
    private var step: Int
    /// Numbers are padded with zeros to this many digits. It is 0 in a series of letters.
    private var width: Int

    /// `rule` is the value of `addr:interpolation`. Returns nil if the two ends are equal, or do not fit the rule.
    package init?(from start: String, to end: String, rule: String) {
        let series =
            rule == "alphabetic" ? Self.letters(from: start, to: end) : Self.numbers(from: start, to: end, rule)
        guard let series, series.first != series.last, series.prefix.utf8.count <= Self.longestPrefix else {
            return nil
        }
        self = series
    }

    /// Reads the form that `stored` gives. Returns nil if the text is damaged.
    init?(stored text: String) {
        let parts = text.split(separator: " ", maxSplits: 4, omittingEmptySubsequences: false)
        let numbers = parts.prefix(4).compactMap { Int($0) }.filter(Self.numberRange.contains)
        guard parts.count == 5, numbers.count == 4 else { return nil }
        self.init(prefix: String(parts[4]), first: numbers[0], last: numbers[1], step: numbers[2], width: numbers[3])
        guard step > 0, width <= Self.mostDigits else { return nil }
    }

    private init(prefix: String, first: Int, last: Int, step: Int, width: Int) {
        self.prefix = prefix
        self.first = first
        self.last = last
        self.step = step
        self.width = width
    }

    /// The text that an index stores as the line's house number.
    package var stored: String { "\(first) \(last) \(step) \(width) \(prefix)" }

    /// Returns the number that is nearest to `share` of the way along the line: 0 gives the first, and 1 the last.
    func number(at share: Double) -> String {
        let clampedShare = share > 0 ? min(share, 1) : 0
        let stepCount = (last - first) / step
        let value = first + Int((Double(stepCount) * clampedShare).rounded()) * step
        guard width > 0 else { return prefix + String(Unicode.Scalar(UInt8(truncatingIfNeeded: value))) }
        let digits = String(value)
        return prefix + String(repeating: "0", count: max(0, width - digits.utf8.count)) + digits
    }

    private static func letters(from start: String, to end: String) -> NumberSeries? {
        let from = withLetter(start, like: end)
        let to = withLetter(end, like: start)
        guard from.dropLast() == to.dropLast(), let first = from.utf8.last, let last = to.utf8.last,
            first.isASCIILetter, last.isASCIILetter, first.isASCIIUppercase == last.isASCIIUppercase
        else { return nil }
        return NumberSeries(prefix: String(from.dropLast()), first: Int(first), last: Int(last), step: 1, width: 0)
    }

    private static func numbers(from start: String, to end: String, _ rule: String) -> NumberSeries? {
        guard let from = split(start), let to = split(end), from.prefix == to.prefix else { return nil }
        let step: Int? =
            switch rule {
            case "all": 1
            case "odd", "even": 2
            default: Int(rule)
            }
        guard let step, step > 0 else { return nil }
        var first = from.number
        var last = to.number
        // A line of odd numbers may end at an even corner house, or the other way round. That end is moved inwards.
        if rule == "odd" || rule == "even", !(last - first).isMultiple(of: 2) {
            let direction = (last - first).signum()
            let firstFitsRule = first.isMultiple(of: 2) == (rule == "even")
            if firstFitsRule { last -= direction } else { first += direction }
        }
        guard (last - first).isMultiple(of: step) else { return nil }
        return NumberSeries(prefix: from.prefix, first: first, last: last, step: step, width: min(from.width, to.width))
    }

    /// On a line from "7" to "7f", the plain "7" counts as "7a". Any other number is returned as it is.
    private static func withLetter(_ number: String, like other: String) -> String {
        guard number == other.dropLast(), let letter = other.utf8.last else { return number }
        return number + (letter.isASCIIUppercase ? "A" : "a")
    }

    /// Splits a house number into its last run of digits and the text before that.
    ///
    /// A suffix, as in "12a", is dropped, because it belongs to that one house and not to the series.
    private static func split(_ text: String) -> (prefix: String, number: Int, width: Int)? {
        let bytes = Array(text.utf8)
        guard let lastDigit = bytes.lastIndex(where: { $0.isASCIIDigit }) else { return nil }
        var start = lastDigit
        while start > 0, bytes[start - 1].isASCIIDigit { start -= 1 }
        let digits = bytes[start...lastDigit]
        guard digits.count <= mostDigits, let number = Int(String(decoding: digits, as: UTF8.self)) else { return nil }
        return (String(decoding: bytes[..<start], as: UTF8.self), number, digits.count)
    }
}
