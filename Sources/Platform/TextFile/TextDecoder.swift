import Glibc
import PinfixText

/// How a file spells its text. Only a byte order mark makes it anything but UTF-8: nothing is guessed.
package enum TextEncoding: String, Sendable {
    case utf8 = "UTF-8"
    case utf16LittleEndian = "UTF-16LE"
    case utf16BigEndian = "UTF-16BE"
    /// Only ever converted from, on an upgrade.
    case windows1252 = "WINDOWS-1252"

    package init(markedBy head: ArraySlice<UInt8>) {
        let mark = head.prefix(2)
        self = mark == [0xFF, 0xFE] ? .utf16LittleEndian : mark == [0xFE, 0xFF] ? .utf16BigEndian : .utf8
    }

    /// The first release took a file for UTF-16 if it began with four ASCII characters in that form.
    package init?(unmarkedUTF16 head: ArraySlice<UInt8>) {
        let shape = head.prefix(8).map { $0 == 0 ? 0 : (9...126).contains($0) ? 1 : 2 }
        guard shape == [1, 0, 1, 0, 1, 0, 1, 0] || shape == [0, 1, 0, 1, 0, 1, 0, 1] else { return nil }
        self = shape[0] == 1 ? .utf16LittleEndian : .utf16BigEndian
    }

    /// The bytes in one code unit.
    package var width: Int { self == .utf16LittleEndian || self == .utf16BigEndian ? 2 : 1 }

    package func convert(_ bytes: ArraySlice<UInt8>, to target: TextEncoding) -> ArraySlice<UInt8> {
        self == target ? bytes : Converter(from: self, to: target).convert(bytes, isLast: true)
    }

    /// What to tell someone whose file is in this encoding and has no byte order mark.
    package func advice(for path: String) -> String {
        let word = path.shellWord.printable
        let command = path == "-" ? "| iconv -f \(rawValue) -t UTF-8" : "iconv -f \(rawValue) -t UTF-8 -o new \(word)"
        return "Save the file as UTF-8. If it is \(rawValue), this converts it: \(command)"
    }
}

/// Turns a file into UTF-8 with no byte order mark, chunk by chunk. Bytes that are not UTF-8 pass through untouched.
package struct TextDecoder {
    private static let utf8Mark: [UInt8] = [0xEF, 0xBB, 0xBF]

    /// The file's first bytes, until they are enough to show a mark.
    private var head: [UInt8]? = []
    private var converter: Converter?

    package init() {}

    /// Returns the UTF-8 for `chunk`, apart from a few bytes that may have to wait for the next one.
    package mutating func decode(_ chunk: ArraySlice<UInt8>, isLast: Bool = false) -> ArraySlice<UInt8> {
        guard let held = head else { return converter?.convert(chunk, isLast: isLast) ?? chunk }
        let start = held.isEmpty ? chunk : held[...] + chunk
        // A short line typed at a terminal must not wait for more.
        guard isLast || start.count >= Self.utf8Mark.count || start.last == 0x0A else {
            head = Array(start)
            return []
        }
        head = nil
        let encoding = TextEncoding(markedBy: start)
        guard encoding != .utf8 else { return start.dropFirst(start.starts(with: Self.utf8Mark) ? 3 : 0) }
        converter = Converter(from: encoding, to: .utf8)
        return decode(start.dropFirst(2), isLast: isLast)
    }
}

/// iconv. What cannot be converted becomes U+FFFD.
package final class Converter {
    private let handle: iconv_t?
    private let width: Int
    /// The start of a character whose end has not come yet.
    private var held: [UInt8] = []

    package init(from source: TextEncoding, to target: TextEncoding) {
        let opened = iconv_open(target.rawValue, source.rawValue)
        handle = Int(bitPattern: opened) == -1 ? nil : opened
        width = source.width
    }

    deinit { if let handle { iconv_close(handle) } }

    package func convert(_ chunk: ArraySlice<UInt8>, isLast: Bool) -> ArraySlice<UInt8> {
        guard let handle else { return chunk }
        var input = (held + chunk).map { CChar(truncatingIfNeeded: $0) }
        // No byte grows to more than three, so the room cannot run out.
        var output = [CChar](repeating: 0, count: 3 * input.count + 1)
        var unread = input.count
        var room = output.count
        while unread > 0 {
            let result = input.withUnsafeMutableBufferPointer { input in
                output.withUnsafeMutableBufferPointer { output in
                    var source = input.baseAddress?.advanced(by: input.count - unread)
                    var target = output.baseAddress?.advanced(by: output.count - room)
                    return iconv(handle, &source, &unread, &target, &room)
                }
            }
            guard result == -1, errno != EINVAL || isLast else { break }
            unread -= min(width, unread)
            for byte in "\u{FFFD}".utf8 {
                output[output.count - room] = CChar(truncatingIfNeeded: byte)
                room -= 1
            }
        }
        held = input.suffix(unread).map { UInt8(truncatingIfNeeded: $0) }
        return output.dropLast(room).map { UInt8(truncatingIfNeeded: $0) }[...]
    }
}
