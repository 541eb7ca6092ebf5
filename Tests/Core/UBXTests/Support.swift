import Geo
import PinfixUBX

/// Noon UTC on Monday 2026-06-01, in milliseconds of GPS week 2421.
let noon = ((24 + 12) * 3600 + 18) * 1000
let june1 = CalendarDate(year: 2026, month: 6, day: 1)

/// A payload, written field by field.
struct Payload {
    private var id: UInt8
    private var bytes: [UInt8]

    init(_ id: UInt8, length: Int, at timeOfWeek: Int) {
        self.id = id
        bytes = Array(repeating: 0, count: length)
        self = with(0, timeOfWeek, size: 4)
    }

    /// Sets fields that follow each other and have one size.
    func with(_ offset: Int, _ values: Int..., size: Int = 1) -> Payload {
        var changed = self
        for index in 0..<values.count * size {
            changed.bytes[offset + index] = UInt8(truncatingIfNeeded: values[index / size] >> (index % size * 8))
        }
        return changed
    }

    var frame: [UInt8] { framed(bytes, id: id) }
}

func framed(_ payload: [UInt8], class group: UInt8 = 1, id: UInt8) -> [UInt8] {
    let body = [group, id, UInt8(payload.count & 255), UInt8(payload.count >> 8)] + payload
    var first: UInt8 = 0
    var second: UInt8 = 0
    for byte in body {
        first &+= byte
        second &+= first
    }
    return [0xB5, 0x62] + body + [first, second]
}

// Each takes the seconds after noon. The place is 47.5 N, 9.25 E, and 503.5 m above the ellipsoid.

func pvt(_ second: Int = 0, length: Int = 92) -> Payload {
    Payload(0x07, length: length, at: noon + second * 1000).with(4, 2026, size: 2)
        .with(6, 6, 1, 12, second / 60, second % 60, 7).with(20, 3, 1, 0, 9)
        .with(24, 92_500_000, 475_000_000, 503_500, 455_500, 2500, size: 4).with(60, 1500, 9_050_000, size: 4)
        .with(76, 160, size: 2)
}

func sol(_ second: Int = 0) -> Payload {
    Payload(0x06, length: 52, at: noon + second * 1000).with(8, 2421, size: 2).with(10, 3, 13)
        .with(12, 426_106_918, 69_395_918, 467_986_897, 300, size: 4).with(44, 160, size: 2).with(47, 9)
}

func posllh(_ second: Int = 0) -> Payload {
    Payload(0x02, length: 28, at: noon + second * 1000)
        .with(4, 92_500_000, 475_000_000, 503_500, 455_500, 2500, size: 4)
}

func status(_ second: Int = 0) -> Payload { Payload(0x03, length: 16, at: noon + second * 1000).with(4, 3, 13) }

func dop(_ second: Int = 0, hdop: Int = 90) -> Payload {
    Payload(0x04, length: 18, at: noon + second * 1000).with(6, 160, size: 2).with(12, hdop, size: 2)
}

func timeGPS(_ second: Int = 0) -> Payload {
    Payload(0x20, length: 16, at: noon + second * 1000).with(8, 2421, size: 2).with(10, 18, 7)
}

func timeUTC(_ second: Int = 0) -> Payload {
    Payload(0x21, length: 20, at: noon + second * 1000).with(12, 2026, size: 2).with(14, 6, 1, 12, 0, second, 7)
}

func eoe(_ second: Int = 0) -> Payload { Payload(0x61, length: 4, at: noon + second * 1000) }

func nmea(_ body: String) -> [UInt8] {
    let sum = String(body.utf8.reduce(0, ^), radix: 16, uppercase: true)
    return Array("$\(body)*\(sum.count < 2 ? "0" : "")\(sum)\r\n".utf8)
}

/// Its latitude is 47, which tells it from UBX's.
func gga(_ second: Int = 0, quality: Int = 1) -> [UInt8] {
    nmea("GPGGA,\(120_000 + second).00,4700.0000,N,00915.0000,E,\(quality),08,0.9,455.5,M,48.0,M,,")
}

/// A decoder with all that it has delivered.
final class Listener {
    let decoder: ReceiverDecoder
    private(set) var epochs: [Epoch] = []

    init(isSaved: Bool = false) { decoder = ReceiverDecoder(acceptsMissingChecksums: false, skipsComments: isSaved) }

    convenience init(log parts: [[UInt8]], chunkSize: Int = .max) {
        self.init(isSaved: true)
        var rest = Array(parts.joined())[...]
        while !rest.isEmpty {
            feed(Array(rest.prefix(chunkSize)))
            rest = rest.dropFirst(chunkSize)
        }
        decoder.finish { epochs.append($0) }
    }

    convenience init(_ messages: [Payload]) { self.init(log: messages.map(\.frame)) }

    var fixes: [Fix] { epochs.compactMap(\.fix) }

    /// Each epoch's second after noon, after N for NMEA's fix, U for UBX's, or - for none.
    var story: String {
        epochs.map { epoch in
            let source = epoch.fix.map { $0.coordinate.latitude == 47 ? "N" : "U" } ?? "-"
            return source + (epoch.time.map { String($0.millisecondOfDay / 1000 - 43_200) } ?? "")
        }.joined(separator: " ")
    }

    func feed(_ parts: [UInt8]...) { decoder.feed(Array(parts.joined())[...]) { epochs.append($0) } }

    func burst(_ parts: [UInt8]...) {
        feed(Array(parts.joined()))
        decoder.endBurst { epochs.append($0) }
    }
}
