import Geo
import NMEA
import PinfixLinux
import PinfixTextFile

/// Decodes a saved log: NMEA with `#` comment lines, in UTF-8 or UTF-16, with or without a byte order mark.
package final class LogDecoder {
    private let decoder: EpochDecoder
    private var text: TextDecoder = TextDecoder()

    package init(acceptsMissingChecksums: Bool = false) {
        decoder = EpochDecoder(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: true)
    }

    package var counts: EpochDecoder.Counts { decoder.counts }
    package var satellites: [Satellite] { decoder.satellites }

    package func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        decoder.feed(text.decode(bytes), onEpoch: onEpoch)
    }

    package func finish(onEpoch: (Epoch) -> Void) {
        decoder.feed(text.finish(), onEpoch: onEpoch)
        decoder.finish(onEpoch: onEpoch)
    }

    /// After `finish`: why the log called `name` was of no use, or nil if it was.
    package func failure(naming name: String) -> Failure? {
        problem.map { Failure(.badData, "\(name) \($0)") }
    }

    private var problem: String? {
        if counts.lacksOnlyChecksums {
            return "has NMEA sentences with no checksum. Pass --no-checksum to accept them unchecked."
        }
        if counts.sentences > 0 { return nil }
        if counts.badChecksums > 0 {
            return "has only NMEA sentences with wrong checksums. Use a copy that has not been edited."
        }
        if counts.ubxFrames > 0 {
            return "holds u-blox binary data (UBX) and no NMEA. Switch the receiver to NMEA and record it again."
        }
        if counts.bytes == 0 { return "is empty. Give a log of NMEA sentences, such as 'pinfix simulate walk' writes." }
        return "holds no NMEA sentences, which look like $GPGGA,...*47. "
            + "Unpack it if it is compressed; if it came from a serial port, check the baud rate."
    }
}

extension EpochDecoder.Counts {
    /// Whether sentences were dropped for having no checksum, and the rest are too few to be the receiver's output.
    package var lacksOnlyChecksums: Bool { fixes == 0 && missingChecksums > sentences + badChecksums }
}
