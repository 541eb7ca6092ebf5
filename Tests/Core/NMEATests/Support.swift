import Geo
import NMEA
import PinfixReceiver

/// Each body as a line, with its `$` and checksum.
func nmea(_ bodies: String...) -> String { nmea(bodies) }

func nmea(_ bodies: [String]) -> String {
    bodies.map { body in
        let sum = String(body.utf8.reduce(0, ^), radix: 16, uppercase: true)
        return "$\(body)*\(sum.count < 2 ? "0" : "")\(sum)\r\n"
    }.joined()
}

func gga(_ time: String, quality: Int = 1, hdop: String = "0.9", talker: String = "GP") -> String {
    "\(talker)GGA,\(time),4730.0000,N,00915.0000,E,\(quality),08,\(hdop),455.5,M,48.0,M,,"
}

func rmc(_ time: String, status: String = "A", motion: String = "3.6,90.5", date: String = "010626") -> String {
    "GPRMC,\(time),\(status),4729.9700,N,00915.0000,E,\(motion),\(date),,"
}

func gsa(hdop: String) -> String { "GPGSA,A,3,01,02,03,04,,,,,,,,,9.5,\(hdop),8.5" }

struct Decoded: Equatable {
    var epochs: [Epoch] = []
    var counts = EpochDecoder.Counts()
    var satellites: [Satellite] = []

    var fixes: [Fix] { epochs.compactMap(\.fix) }

    init(_ bytes: [UInt8], chunkSize: Int = .max, acceptsMissingChecksums: Bool = false) {
        let decoder = LogDecoder(acceptsMissingChecksums: acceptsMissingChecksums)
        var rest = bytes[...]
        while !rest.isEmpty {
            decoder.feed(rest.prefix(chunkSize)) { epochs.append($0) }
            rest = rest.dropFirst(chunkSize)
        }
        decoder.finish { epochs.append($0) }
        counts = decoder.counts
        satellites = decoder.satellites
    }

    /// The blank lines give the last sentence room to be read by the vector scan as well.
    init(_ text: String, acceptsMissingChecksums: Bool = false) {
        self.init(
            Array((text + String(repeating: "\n", count: 32)).utf8), acceptsMissingChecksums: acceptsMissingChecksums)
    }
}

func day(_ year: Int, _ month: Int, _ day: Int) -> CalendarDate? { CalendarDate(year: year, month: month, day: day) }
