import PinfixAddressIndex
import PinfixText

/// Maps country codes of two small letters to small values.
///
/// It is an array with a slot for every pair of letters. That takes about 2 KB, where a dictionary of 250 strings
/// would take tens of kilobytes of a service that otherwise needs less than 1 MB.
struct CountryTable<Value: Sendable>: Sendable {
    private var values: [Value?] = Array(repeating: nil, count: 26 * 26)

    subscript(code: String) -> Value? {
        get { Self.slot(of: code).flatMap { values[$0] } }
        set { if let slot = Self.slot(of: code) { values[slot] = newValue } }
    }

    private static func slot(of code: String) -> Int? {
        var code = code
        return code.withUTF8 { letters in
            guard letters.count == 2, letters[0].isASCIILowercase, letters[1].isASCIILowercase else { return nil }
            return 26 * Int(letters[0] - UInt8(ascii: "a")) + Int(letters[1] - UInt8(ascii: "a"))
        }
    }
}

extension CountryTable<UInt8> {
    /// Takes the countries of each row of a table, separated by spaces, and maps each country to its row's number.
    init(rows countryLists: [String]) {
        self.init()
        for (row, countries) in countryLists.enumerated() {
            for code in countries.utf8.split(separator: UInt8(ascii: " ")) {
                self[String(Substring(code))] = UInt8(row)
            }
        }
    }
}
