import Geo
import NMEA

/// NMEA for gpsd's clients: the receiver's own sentences, whole, and made-up ones where it sends only binary.
package struct SentenceStream {
    private static let longestSentence: Int = 512
    private static let positionKinds: [[UInt8]] = ["GGA", "GNS", "RMC", "GLL"].map { Array($0.utf8) }

    /// What has not yet been sent.
    package private(set) var bytes: [UInt8] = []
    private var line: [UInt8] = []
    /// Until then, the receiver is taken to state its position in NMEA itself.
    private var hasOwnUntil: Instant = .zero

    package init() {}

    package mutating func removeAll() { bytes.removeAll(keepingCapacity: true) }

    /// Keeps the sentences whose checksum is right, AIS's too.
    package mutating func add(heard: ArraySlice<UInt8>, at now: Instant) {
        for byte in heard {
            if byte == UInt8(ascii: "$") || byte == UInt8(ascii: "!") {
                endLine(at: now)
                line.append(byte)
            } else if (0x20...0x7E).contains(byte), (1..<Self.longestSentence).contains(line.count) {
                line.append(byte)
            } else {
                endLine(at: now)
            }
        }
    }

    /// Bytes have passed that nobody wanted, and may have stated a position.
    package mutating func skip(at now: Instant) {
        line.removeAll(keepingCapacity: true)
        hasOwnUntil = now + .seconds(1)
    }

    /// Adds RMC and GGA for an epoch, unless the receiver states its position in NMEA itself.
    package mutating func add(_ fix: Fix?, at now: Instant) {
        guard now >= hasOwnUntil else { return }
        var writer = SentenceWriter()
        writer.begin("GPRMC")
        writer.add(timeOf: fix?.time)
        writer.add(letter: fix == nil ? "V" : "A")
        writer.add(fix?.coordinate)
        writer.add(fix?.metresPerSecond.map { $0 * SentenceWriter.knotsPerMetrePerSecond }, decimals: 3)
        writer.add(fix?.course?.value, decimals: 2)
        writer.add(dateOf: fix?.time)
        writer.skip(2)
        writer.add(letter: fix == nil ? "N" : fix?.correction == nil ? "A" : "D")
        writer.end()
        writer.begin("GPGGA")
        writer.add(timeOf: fix?.time)
        writer.add(fix?.coordinate)
        writer.add(fix == nil ? 0 : fix?.correction.map { $0 == .differential ? 2 : $0 == .rtkFixed ? 4 : 5 } ?? 1)
        writer.add(fix?.satellitesUsed, width: 2)
        writer.add(fix?.hdop, decimals: 2)
        writer.add(fix?.altitude?.value, decimals: 2)
        writer.add(letter: "M")
        writer.add(fix?.geoidSeparation?.value, decimals: 2)
        writer.add(letter: "M")
        writer.skip(2)
        writer.end()
        bytes += writer.bytes
    }

    private mutating func endLine(at now: Instant) {
        defer { line.removeAll(keepingCapacity: true) }
        guard line.count >= 9, line[line.count - 3] == UInt8(ascii: "*") else { return }
        let stated = UInt8(String(decoding: line.suffix(2), as: UTF8.self), radix: 16)
        guard stated == line[1..<line.count - 3].reduce(0, ^) else { return }
        if Self.positionKinds.contains(where: line[3..<6].elementsEqual) { hasOwnUntil = now + .seconds(5) }
        bytes += line
        bytes.append(0x0D)
        bytes.append(0x0A)
    }
}
