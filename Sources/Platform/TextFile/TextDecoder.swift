import Glibc
import PinfixLinux

// Text is UTF-8, or UTF-16 with its byte order mark. This file is the only one that decodes it.

/// The bytes with which a text file may begin, to say how it is encoded.
enum ByteOrderMark: String, CaseIterable {
    // The raw value is iconv's name for the encoding.
    case utf8 = "UTF-8"
    case utf16LittleEndian = "UTF-16LE"
    case utf16BigEndian = "UTF-16BE"

    init?(startOf text: ArraySlice<UInt8>) {
        guard let mark = Self.allCases.first(where: { text.starts(with: $0.bytes) }) else { return nil }
        self = mark
    }

    var bytes: [UInt8] {
        switch self {
        case .utf8: [0xEF, 0xBB, 0xBF]
        case .utf16LittleEndian: [0xFF, 0xFE]
        case .utf16BigEndian: [0xFE, 0xFF]
        }
    }

    var isUTF16: Bool { self != .utf8 }

    /// Turns UTF-8 back into the encoding of this mark, and puts the mark before it.
    func encode(_ text: [UInt8]) -> [UInt8] {
        guard isUTF16 else { return bytes + text }
        return bytes + Converter(from: Self.utf8.rawValue, to: rawValue).convert(text[...], isLast: true)
    }
}

/// Turns a text file into UTF-8 with no byte order mark, chunk by chunk.
///
/// A file with no UTF-16 mark passes through unchanged, even where it is not valid UTF-8.
package struct TextDecoder {
    private enum State {
        /// The bytes so far are too few to show whether the file begins with a mark.
        case starting([UInt8])
        case passing
        case converting(Converter)
    }

    /// How far into a receiver's log to look for ASCII. It leaves room for an opening comment in another script.
    private static let noiseWindow: Int = 4096
    /// The length of "$GPGGA".
    private static let shortestASCIIRun: Int = 6

    private let mayBeginWithNoise: Bool
    private var state: State = .starting([])

    /// A log that was recorded from a serial port may begin with noise that has the bytes of a UTF-16 mark.
    /// With `mayBeginWithNoise`, such a mark counts only if ASCII in UTF-16 follows it.
    package init(mayBeginWithNoise: Bool = false) { self.mayBeginWithNoise = mayBeginWithNoise }

    /// Returns the UTF-8 for `chunk`, apart from a few bytes that may have to wait for the next one.
    package mutating func decode(_ chunk: ArraySlice<UInt8>, isLast: Bool = false) -> ArraySlice<UInt8> {
        switch state {
        case .passing: return chunk
        case .converting(let converter): return converter.convert(chunk, isLast: isLast)
        case .starting(let held): return begin(held.isEmpty ? chunk : held[...] + chunk, isLast: isLast)
        }
    }

    private mutating func begin(_ start: ArraySlice<UInt8>, isLast: Bool) -> ArraySlice<UInt8> {
        guard let mark = ByteOrderMark(startOf: start) else {
            let mayBecomeMark = ByteOrderMark.allCases.contains { $0.bytes.starts(with: start) }
            return passOn(start, orWait: mayBecomeMark && !isLast)
        }
        let text = start.dropFirst(mark.bytes.count)
        guard mark.isUTF16 else { return passOn(text, orWait: false) }
        let converter = Converter(from: mark.rawValue)
        let converted = converter.convert(text, isLast: isLast)
        if mayBeginWithNoise, !Self.holdsASCII(converted) {
            return passOn(start, orWait: start.count < Self.noiseWindow && !isLast)
        }
        state = .converting(converter)
        return converted
    }

    private mutating func passOn(_ start: ArraySlice<UInt8>, orWait mustWait: Bool) -> ArraySlice<UInt8> {
        state = mustWait ? .starting(Array(start)) : .passing
        return mustWait ? [] : start
    }

    /// Plain ASCII that is wrongly read as UTF-16 turns into other scripts, and so fails this test.
    private static func holdsASCII(_ text: ArraySlice<UInt8>) -> Bool {
        let printable = UInt8(ascii: "\t")...UInt8(ascii: "~")
        let runs = text.prefix(2 * noiseWindow).split { !printable.contains($0) }
        return runs.contains { $0.count >= shortestASCIIRun }
    }
}

extension ArraySlice<UInt8> {
    /// A line without the UTF-8 byte order marks at its start. Files that were joined with `cat` have them mid-file.
    package var withoutLeadingMarks: ArraySlice<UInt8> {
        var rest = self
        while rest.first == 0xEF, ByteOrderMark(startOf: rest) == .utf8 { rest = rest.dropFirst(3) }
        return rest
    }
}

extension File {
    /// Whether the file begins with the byte order mark of UTF-16. It must be a regular file, open for reading.
    package func needsDecoding() throws(Failure) -> Bool {
        ByteOrderMark(startOf: try bytes(in: 0..<2)[...])?.isUTF16 == true
    }

    /// Rewrites a file that `needsDecoding` as UTF-8, and returns the path of the copy that is kept of it.
    ///
    /// It takes no lock, so the caller may hold one. Afterwards `path` is a new file, and must be opened again.
    @discardableResult
    package func convertToUTF8(at path: String) throws(Failure) -> String {
        try Files.rewriteKeepingCopy(path) { output throws(Failure) in
            var decoder = TextDecoder()
            var buffer = [UInt8](repeating: 0, count: 65536)
            var offset = 0
            while case let count = try read(into: &buffer, at: offset), count > 0 {
                try output.write(decoder.decode(buffer[..<count]))
                offset += count
            }
            try output.write(decoder.decode([], isLast: true))
        }
    }
}

extension Files {
    /// Replaces a file with what `write` writes, and returns the path under which the original is kept.
    static func rewriteKeepingCopy(_ path: String, write: (File) throws(Failure) -> Void) throws(Failure) -> String {
        let path = resolved(path) ?? path
        let replacement = try Replacement(of: path)
        try write(replacement.file)
        try replacement.file.sync()
        var copy = path + ".before-utf8"
        while exists(copy) { copy += "~" }
        // A hard link keeps the file under its own name meanwhile. FAT has no links, so there it is renamed.
        if link(path, copy) != 0 { try rename(path, to: copy) }
        try replacement.commit()
        return copy
    }
}

/// A conversion by iconv(3). Each byte sequence that it cannot convert becomes U+FFFD.
final class Converter {
    private static let replacement: [CChar] = "\u{FFFD}".utf8.map { CChar(truncatingIfNeeded: $0) }

    private let handle: iconv_t?
    /// The size in bytes of one code unit of the input.
    private let unitSize: Int
    /// The start of a character whose end has not come yet.
    private var held: [UInt8] = []

    init(from source: String, to target: String = "UTF-8") {
        let opened = iconv_open(target, source)
        handle = Int(bitPattern: opened) == -1 ? nil : opened
        unitSize = source.hasPrefix("UTF-16") ? 2 : 1
    }

    deinit { if let handle { iconv_close(handle) } }

    func convert(_ chunk: ArraySlice<UInt8>, isLast: Bool) -> ArraySlice<UInt8> {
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
            // EINVAL means that the input ends in mid-character. The next chunk may complete it.
            guard result == -1, errno != EINVAL || isLast else { break }
            unread -= min(unitSize, unread)
            for byte in Self.replacement {
                output[output.count - room] = byte
                room -= 1
            }
        }
        held = input.suffix(unread).map { UInt8(truncatingIfNeeded: $0) }
        return output.dropLast(room).map { UInt8(truncatingIfNeeded: $0) }[...]
    }
}
