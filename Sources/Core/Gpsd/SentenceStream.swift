import Geo
import NMEA

/// The NMEA that gpsd's clients get. It passes on the receiver's own sentences, and generates RMC and GGA for a
/// receiver that states its position only in UBX.
package struct SentenceStream {
    private static let longestSentence: Int = 512
    /// `$`, an address of five letters, and `*hh`.
    private static let shortestSentence: Int = 9
    private static let positionKinds: [[UInt8]] = ["GGA", "GNS", "RMC", "GLL"].map { Array($0.utf8) }

    /// The whole sentences that have not been sent yet.
    package private(set) var bytes: [UInt8] = []
    /// The sentence that is still arriving.
    private var line: [UInt8] = []
    /// No sentences are generated before this time, because the receiver has lately sent a position sentence itself.
    private var hasOwnUntil: Instant = .zero

    package init() {}

    package mutating func removeAll() { bytes.removeAll(keepingCapacity: true) }

    /// Takes the receiver's bytes, and keeps each sentence whose checksum is right. That includes AIS, which starts
    /// with `!`.
    package mutating func add(heard: ArraySlice<UInt8>, at now: Instant) {
        let printable = UInt8(ascii: " ")...UInt8(ascii: "~")
        for byte in heard {
            if byte == UInt8(ascii: "$") || byte == UInt8(ascii: "!") {
                endLine(at: now)
                line.append(byte)
            } else if printable.contains(byte), !line.isEmpty, line.count < Self.longestSentence {
                line.append(byte)
            } else {
                endLine(at: now)
            }
        }
    }

    /// Call this in place of `add(heard:at:)` while no client wants NMEA. The skipped bytes may have held a position
    /// sentence, so none is generated for the next second.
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
        writer.add(letter: Self.rmcMode(of: fix))
        writer.end()
        writer.begin("GPGGA")
        writer.add(timeOf: fix?.time)
        writer.add(fix?.coordinate)
        writer.add(Self.ggaQuality(of: fix))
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

    private static func rmcMode(of fix: Fix?) -> Unicode.Scalar {
        guard let fix else { return "N" }
        return fix.correction == nil ? "A" : "D"
    }

    private static func ggaQuality(of fix: Fix?) -> Int {
        guard let fix else { return 0 }
        return switch fix.correction {
        case nil: 1
        case .differential: 2
        case .rtkFixed: 4
        case .rtkFloat: 5
        }
    }

    private mutating func endLine(at now: Instant) {
        defer { line.removeAll(keepingCapacity: true) }
        let star = line.count - 3
        guard line.count >= Self.shortestSentence, line[star] == UInt8(ascii: "*") else { return }
        let stated = UInt8(String(decoding: line.suffix(2), as: UTF8.self), radix: 16)
        guard stated == line[1..<star].reduce(0, ^) else { return }
        let kind = line[3..<6]
        if Self.positionKinds.contains(where: kind.elementsEqual) { hasOwnUntil = now + .seconds(5) }
        bytes += line
        bytes += "\r\n".utf8
    }
}
