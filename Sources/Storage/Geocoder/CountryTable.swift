import PinfixAddressIndex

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
        guard code.utf8.count == 2 else { return nil }
        var slot = 0
        for letter in code.utf8 {
            guard letter.isASCIILowercase else { return nil }
            slot = 26 * slot + Int(letter - UInt8(ascii: "a"))
        }
        return slot
    }
}
