/// For the callers that still read and write UTF-16 by themselves.
package enum TextEncoding: String, Sendable {
    case utf8 = "UTF-8"
    case utf16LittleEndian = "UTF-16LE"
    case utf16BigEndian = "UTF-16BE"

    package init(markedBy head: ArraySlice<UInt8>) {
        self = ByteOrderMark(startOf: head).flatMap { TextEncoding(rawValue: $0.rawValue) } ?? .utf8
    }

    /// The bytes in one code unit.
    package var width: Int { self == .utf8 ? 1 : 2 }

    package func convert(_ bytes: ArraySlice<UInt8>, to target: TextEncoding) -> ArraySlice<UInt8> {
        self == target ? bytes : Converter(from: rawValue, to: target.rawValue).convert(bytes, isLast: true)
    }
}
