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

    /// Explains why the log gave nothing usable, or returns nil if it did. Call it after `finish`.
    package func failure(naming path: String) -> Failure? {
        let name = InputFile.name(of: path).printable
        if counts.lacksOnlyChecksums {
            return Failure(
                .badData, "\(name) has NMEA sentences with no checksum.",
                remedy: "Pass --no-checksum to accept them unchecked.")
        }
        if counts.messages > 0 { return nil }
        if counts.badChecksums > 0 {
            return Failure(
                .badData, "\(name) has only NMEA sentences with wrong checksums.",
                remedy: "Use a copy that has not been edited.")
        }
        if counts.ubxFrames > 0 {
            return Failure(
                .badData, "\(name) holds u-blox binary data (UBX) with no navigation message.",
                remedy: "Turn on NAV-PVT or NMEA in the receiver and record it again.")
        }
        if counts.bytes == 0 {
            return Failure(
                .badData, "\(name) is empty.",
                remedy: "Give a log of NMEA sentences, such as 'pinfix simulate walk' writes.")
        }
        return Failure(
            .badData, "\(name) holds no NMEA sentences, which look like $GPGGA,...*47.",
            remedy: "Unpack it if it is compressed. If it came from an editor, save it as UTF-8. "
                + "If it came from a serial port, check the baud rate.")
    }
}

extension EpochDecoder.Counts {
    /// The valid sentences and UBX navigation messages. Either shows that a receiver is talking.
    package var messages: Int { sentences + ubxMessages }

    /// Whether missing checksums explain the lack of a fix: there has been none, and most sentences had no checksum.
    package var lacksOnlyChecksums: Bool { fixes == 0 && missingChecksums > messages + badChecksums }
}
