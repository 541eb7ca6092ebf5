import PinfixText

/// A house number without the differences of spelling: "08 a" and "8A" are one number, and so are "8" and "8號".
struct HouseNumber: Equatable {
    /// The letters that only say "number", "lot" or "of" in Chinese, Japanese and Korean. They count as punctuation.
    private static let numberSigns: [Unicode.Scalar] = Array("號号番地之の번지호º".unicodeScalars)
    private static let listSigns: [Unicode.Scalar] = Array(";,&+、，".unicodeScalars)
    /// The abbreviations of "number" that may stand before the digits, in capitals.
    private static let numberWords: [String] = ["NO", "NR"]
    /// In these countries, "8-10" is the tenth house of lot or block 8. Elsewhere it is the houses from 8 to 10.
    private static let countriesWithSubNumbers: [String] = ["tw", "cn", "jp", "kr"]

    /// Only ASCII digits with no leading zero, capital letters, and "-", "/" or ";" between two numbers.
    private let text: String

    init(_ spelled: String) { text = Self.isPlain(spelled) ? spelled : Self.plain(spelled) }

    /// Whether two texts are spellings of one number. Most pairs differ in their digits, which is quick to see.
    static func areSame(_ one: String, _ other: String) -> Bool {
        func digits(_ text: String) -> [UInt8] { text.utf8.filter { $0.isASCIIDigit && $0 != UInt8(ascii: "0") } }
        let (own, others) = (digits(one), digits(other))
        guard own == others || own.isEmpty || others.isEmpty else { return false }
        return one == other || HouseNumber(one) == HouseNumber(other)
    }

    /// Returns the number that the text starts with, as 12 for "12a".
    static func leadingValue(of text: String) -> Int? {
        Int(String(decoding: text.utf8.prefix { $0.isASCIIDigit }, as: UTF8.self))
    }

    /// Whether the text is like "12" or "89-10", as most are. Going through its characters is many times slower.
    private static func isPlain(_ spelled: String) -> Bool {
        var followsDigit = false
        for byte in spelled.utf8 {
            let needsDigitBefore = byte == UInt8(ascii: "0") || byte == UInt8(ascii: "-")
            guard needsDigitBefore ? followsDigit : byte.isASCIIDigit else { return false }
            followsDigit = byte.isASCIIDigit
        }
        return followsDigit
    }

    private static func plain(_ spelled: String) -> String {
        var plain = ""
        var followsDigits = false
        var separator: Character = "-"
        var rest = spelled[...]
        while let first = rest.first {
            guard first.isDigit else {
                if first.isLetter, !first.isAmong(Self.numberSigns) {
                    plain += first.uppercased()
                    followsDigits = false
                }
                if first.isAmong(Self.listSigns) { separator = ";" }
                if first == "/" { separator = "/" }
                rest.removeFirst()
                continue
            }
            let digits = rest.prefix { $0.isDigit }
            rest = rest[digits.endIndex...]
            if Self.numberWords.contains(plain) { plain = "" }
            if followsDigits || separator == ";" { plain.append(separator) }
            for value in digits.compactMap({ $0.wholeNumberValue }).drop(while: { $0 == 0 }) { plain += String(value) }
            followsDigits = true
            separator = "-"
        }
        return plain.isEmpty ? spelled : plain
    }

    /// The numbers within it, by which "9" comes before "10", and "8-2" before "8-10".
    var values: [Int] { text.split { !$0.isDigit }.compactMap { Int($0) } }

    /// Whether this is a list or a range that holds `other`, as "7;9" and "7-11" hold "9".
    func includes(_ other: HouseNumber, in country: String?) -> Bool {
        // This test is only for speed. A range or a list is longer than any number in it.
        guard text.utf8.count > other.text.utf8.count else { return false }
        let hasRanges = !Self.countriesWithSubNumbers.contains(country ?? "")
        return text.split(separator: ";").contains { member in
            if member == other.text { return true }
            let ends = member.split(separator: "-")
            guard hasRanges, ends.count == 2, let first = Int(ends[0]), let last = Int(ends[1]), first < last,
                let number = Int(other.text), (first...last).contains(number)
            else { return false }
            // A range such as 1-5 lies on one side of the street, so it does not hold the even numbers.
            let isOneSide = first % 2 == last % 2
            return !isOneSide || number % 2 == first % 2
        }
    }
}

extension Character {
    /// Whether it is a decimal digit of any script.
    fileprivate var isDigit: Bool { unicodeScalars.first?.properties.numericType == .decimal }

    /// Compares code points. Comparing characters that are not ASCII is many times slower.
    fileprivate func isAmong(_ signs: [Unicode.Scalar]) -> Bool { unicodeScalars.allSatisfy(signs.contains) }
}
