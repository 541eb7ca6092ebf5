import Geo
import NMEA
import PinfixLinux
import PinfixText
import PinfixTextFile
import PinfixUBX

/// Decodes a saved log: NMEA or UBX with `#` comment lines, which an editor or a shell may have saved as UTF-16.
package final class LogDecoder {
    /// Room for a comment in another script before the first ASCII.
    private static let longestDoubt: Int = 4096

    private let decoder: ReceiverDecoder
    /// Nil for a log that begins with noise which only looks like a byte order mark.
    private var text: TextDecoder? = TextDecoder()
    /// The first bytes, until they show whether the log is UTF-16.
    private var undecided: [UInt8]? = []
    private var head: [UInt8] = []

    package init(acceptsMissingChecksums: Bool = false) {
        decoder = ReceiverDecoder(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: true)
    }

    package var counts: EpochDecoder.Counts { decoder.counts }
    package var satellites: [Satellite] { decoder.satellites }

    package func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        if head.count < 8 { head += bytes.prefix(8) }
        decoder.feed(decode(bytes, isLast: false), onEpoch: onEpoch)
    }

    package func finish(onEpoch: (Epoch) -> Void) {
        decoder.feed(decode([], isLast: true), onEpoch: onEpoch)
        decoder.finish(onEpoch: onEpoch)
    }

    private func decode(_ bytes: ArraySlice<UInt8>, isLast: Bool) -> ArraySlice<UInt8> {
        var chunk = bytes
        if let held = undecided {
            if !held.isEmpty { chunk = (held + bytes)[...] }
            let encoding = TextEncoding(markedBy: chunk)
            let window = chunk.prefix(Self.longestDoubt)
            let isInDoubt = encoding == .utf8 ? chunk.count < 2 : !Self.hasASCII(window, in: encoding)
            if isInDoubt, !isLast, window.count < Self.longestDoubt {
                undecided = Array(chunk)
                return []
            }
            undecided = nil
            if isInDoubt, chunk.count > 2 { text = nil }
        }
        return text?.decode(chunk, isLast: isLast) ?? chunk
    }

    /// Whether six characters in a row, as many as open a sentence, have the zero byte that ASCII has in UTF-16.
    private static func hasASCII(_ bytes: ArraySlice<UInt8>, in encoding: TextEncoding) -> Bool {
        let low = encoding == .utf16LittleEndian ? 0 : 1
        var run = 0
        for index in stride(from: bytes.startIndex + 2, to: bytes.endIndex - 1, by: 2) {
            run = (9...126).contains(bytes[index + low]) && bytes[index + 1 - low] == 0 ? run + 1 : 0
            if run == 6 { return true }
        }
        return false
    }

    /// After `finish`: why the log was of no use, or nil if it was.
    package func failure(naming path: String) -> Failure? {
        problem(path: path).map { Failure(.badData, "\(InputFile.name(of: path).printable) \($0)") }
    }

    private func problem(path: String) -> String? {
        if counts.lacksOnlyChecksums {
            return "has NMEA sentences with no checksum. Pass --no-checksum to accept them unchecked."
        }
        if counts.messages > 0 { return nil }
        if counts.badChecksums > 0 {
            return "has only NMEA sentences with wrong checksums. Use a copy that has not been edited."
        }
        if counts.ubxFrames > 0 {
            return "holds u-blox binary data (UBX) with no navigation message. "
                + "Turn on NAV-PVT or NMEA in the receiver and record it again."
        }
        if counts.bytes == 0 { return "is empty. Give a log of NMEA sentences, such as 'pinfix simulate walk' writes." }
        if let encoding = TextEncoding(unmarkedUTF16: head[...]) {
            return "holds no NMEA sentences in plain text. \(encoding.advice(for: path))"
        }
        return "holds no NMEA sentences, which look like $GPGGA,...*47. "
            + "Unpack it if it is compressed; if it came from a serial port, check the baud rate."
    }
}

extension EpochDecoder.Counts {
    /// Valid sentences and UBX navigation messages: what shows that a receiver is talking.
    package var messages: Int { sentences + ubxMessages }

    /// Whether sentences were dropped for having no checksum, and the rest are too few to be the receiver's output.
    package var lacksOnlyChecksums: Bool { fixes == 0 && missingChecksums > messages + badChecksums }
}
