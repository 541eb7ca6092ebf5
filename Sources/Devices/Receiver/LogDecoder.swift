import Geo
import NMEA
import PinfixLinux
import PinfixText
import PinfixTextFile
import PinfixUBX

/// Decodes a saved log: NMEA or UBX with `#` comment lines, also after an editor or a shell has saved it.
package final class LogDecoder {
    private let decoder: ReceiverDecoder
    private var text: TextDecoder = TextDecoder(mayBeginWithNoise: true)

    package init(acceptsMissingChecksums: Bool = false) {
        decoder = ReceiverDecoder(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: true)
    }

    package var counts: EpochDecoder.Counts { decoder.counts }
    package var satellites: [Satellite] { decoder.satellites }

    package func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        decoder.feed(text.decode(bytes), onEpoch: onEpoch)
    }

    package func finish(onEpoch: (Epoch) -> Void) {
        decoder.feed(text.decode([], isLast: true), onEpoch: onEpoch)
        decoder.finish(onEpoch: onEpoch)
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
        return "holds no NMEA sentences, which look like $GPGGA,...*47. "
            + "Unpack it if it is compressed. If it came from an editor, save it as UTF-8. "
            + "If it came from a serial port, check the baud rate."
    }
}

extension EpochDecoder.Counts {
    /// Valid sentences and UBX navigation messages: what shows that a receiver is talking.
    package var messages: Int { sentences + ubxMessages }

    /// Whether sentences were dropped for having no checksum, and the rest are too few to be the receiver's output.
    package var lacksOnlyChecksums: Bool { fixes == 0 && missingChecksums > messages + badChecksums }
}
