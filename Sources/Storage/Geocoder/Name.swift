import PinfixAddressIndex
import PinfixText

/// A name as a list of words, without the differences of case, punctuation and abbreviation that mappers introduce.
struct Name {
    /// Chinese, Japanese and Korean begin at this code point. Names in them have no spaces, so each character counts
    /// as a word.
    private static let firstEastAsian: UInt32 = 0x2E80

    private var words: [String] = []

    init(_ text: String) {
        var word = ""
        // In capitals, "ß" and "ss" are equal too.
        for scalar in text.uppercased().unicodeScalars {
            switch scalar {
            case "'", "’":
                continue
            case " ", "\u{A0}", "\u{3000}", ".", ",", "-", "–", "/", "(", ")", "\"":
                finish(&word)
            case _ where scalar.value >= Self.firstEastAsian:
                finish(&word)
                // Taiwan writes its cities both ways: 臺北 and 台北.
                words.append(scalar == "臺" ? "台" : String(scalar))
            default:
                word.unicodeScalars.append(scalar)
            }
        }
        finish(&word)
    }

    /// Whether two texts are spellings of one name, as "St. Bride's Walk" and "St Brides Walk" are.
    static func areSame(_ one: String?, _ other: String?) -> Bool {
        if one == other { return true }
        guard let one, let other else { return false }
        return Name(one).joined == Name(other).joined
    }

    /// Whether all the words of `part` stand together in this name, as "Quayside" does in "Quayside Shopping Centre".
    func contains(_ part: Name) -> Bool {
        words.indices.contains { words[$0...].starts(with: part.words) }
    }

    /// Whether the name only restates a street address, as "201 Corrigal St" does for 201 Corrigal Street.
    func restates(number: String, road: String?) -> Bool {
        let numberName = Name(number)
        guard contains(numberName) else { return false }
        let roadWords = road.map { Name($0).words } ?? []
        return words == numberName.words || words.contains(where: roadWords.contains)
    }

    /// The words run together, so that "Haupt Straße" equals "Hauptstraße". Two numbers stay apart: 1-2 is not 12.
    private var joined: String {
        var text = ""
        for word in words {
            if text.utf8.last?.isASCIIDigit == true, word.utf8.first?.isASCIIDigit == true { text += " " }
            text += word
        }
        return text
    }

    private mutating func finish(_ word: inout String) {
        if !word.isEmpty { words.append(Self.usualSpelling(of: word)) }
        word = ""
    }

    private static func usualSpelling(of word: String) -> String {
        switch word {
        case "SAINT", "SANKT", "STREET": "ST"
        case "ROAD": "RD"
        case "AVENUE": "AVE"
        default: word
        }
    }
}

/// The index names a road that has no name by its `ref`, such as "B 27", "170" or the list "6;12".
enum RoadNumber {
    /// Whether a road's name could be taken for a house number, as "170", "4a" and "6;12" could.
    static func isBare(_ road: String) -> Bool {
        guard road.utf8.first?.isASCIIDigit == true else { return false }
        let firstNumber = road.utf8.prefix { $0 != UInt8(ascii: ";") }
        // The bytes of letters in every script come after "A" in ASCII. One letter is a suffix, and more are a word.
        return firstNumber.count { $0 >= UInt8(ascii: "A") } <= 1
    }

    /// Returns the name as an address shows a road with no house: "Road 170", "Road 6/12", "A 1/E 20".
    static func spelledOut(_ road: String) -> String {
        var text = road
        if road.utf8.contains(UInt8(ascii: ";")) {
            text = road.split(separator: ";").map { $0.drop { $0 == " " } }.joined(separator: "/")
        }
        return isBare(road) ? "Road " + text : text
    }
}
