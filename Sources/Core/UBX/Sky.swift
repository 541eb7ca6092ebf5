import Geo
import NMEA

/// The latest list of satellites, from NAV-SAT or NAV-SVINFO. It is kept as bytes, and decoded only when
/// `satellites` is read.
struct Sky {
    private static var headSize: Int { 8 }
    private static var entrySize: Int { 12 }

    /// How many satellites have a signal, or nil if there has been no list.
    private(set) var heard: Int?
    /// The mean strength of the four strongest satellites.
    private(set) var signalStrength: Double?
    private var entries: [UInt8] = Array(repeating: 0, count: 255 * entrySize)
    private var count: Int = 0
    private var isSVINFO: Bool = false

    /// Where an entry has the signal's strength. The elevation (one byte) and the azimuth (two) follow it.
    private var strengthOffset: Int { isSVINFO ? 4 : 2 }

    mutating func read(_ message: Message) {
        isSVINFO = message.kind == .svinfo
        let statedCount = message.u8(isSVINFO ? 4 : 5)
        count = min(statedCount, (message.length - Self.headSize) / Self.entrySize)
        message.copy(from: Self.headSize, to: &entries)
        var offset = Self.headSize + strengthOffset
        var total = 0
        var strongest = StrongestSignals()
        for _ in 0..<count {
            let strength = UInt8(truncatingIfNeeded: message.u8(offset))
            total &+= strength > 0 ? 1 : 0
            strongest.add(strength)
            offset &+= Self.entrySize
        }
        heard = total
        signalStrength = strongest.mean
    }

    /// How many satellites the list marks as used, or nil if it marks none.
    var used: Int? {
        var total = 0
        for index in 0..<count where isUsed(at: index * Self.entrySize) { total += 1 }
        return total > 0 ? total : nil
    }

    /// The satellites, in the same order and with the same numbers as the NMEA decoder gives them.
    var satellites: [Satellite] {
        let order: [Satellite.System] = [.gps, .sbas, .glonass, .galileo, .beidou, .qzss, .navic, .other]
        let rank = { (satellite: Satellite) in (order.firstIndex(of: satellite.system) ?? 0, satellite.number) }
        return (0..<count).compactMap { satellite(at: $0 * Self.entrySize) }.sorted { rank($0) < rank($1) }
    }

    /// The "used" flag is bit 0 of byte 2 in SVINFO, and bit 3 of byte 8 in SAT.
    private func isUsed(at start: Int) -> Bool {
        if isSVINFO { return entries[start + 2] & 0b0001 != 0 }
        return entries[start + 8] & 0b1000 != 0
    }

    private func satellite(at start: Int) -> Satellite? {
        let id = Int(entries[start + 1])
        // 255 is a GLONASS satellite whose slot is not yet known.
        guard id != 0, id != 255 else { return nil }
        let (system, number) = isSVINFO ? Self.name(ofLegacy: id) : Self.name(of: id, in: entries[start])
        let strength = start + strengthOffset
        let elevation = Int(Int8(bitPattern: entries[strength + 1]))
        let azimuth = Int(entries[strength + 2]) | Int(entries[strength + 3]) << 8
        // An elevation out of range says that neither angle is known.
        return Satellite(
            system: system, number: number, elevation: (0...90).contains(elevation) ? Degrees(Double(elevation)) : nil,
            azimuth: abs(elevation) <= 90 && azimuth <= 360 ? Degrees(Double(azimuth)) : nil,
            strength: min(Int(entries[strength]), 99), isUsed: isUsed(at: start))
    }

    /// Turns NAV-SAT's `gnssId` and `svId` into a system and NMEA's number for the satellite.
    private static func name(of id: Int, in system: UInt8) -> (Satellite.System, Int) {
        switch system {
        case 0: (.gps, id)
        case 1: (.sbas, (120...151).contains(id) ? id - 87 : id)
        case 2: (.galileo, id)
        case 3: (.beidou, id)
        case 5: (.qzss, id)
        case 6: (.glonass, id + 64)
        case 7: (.navic, id)
        default: (.other, id)
        }
    }

    /// The same for NAV-SVINFO, which has a single series of numbers for all systems.
    private static func name(ofLegacy id: Int) -> (Satellite.System, Int) {
        switch id {
        case 1...32: (.gps, id)
        case 33...64: (.beidou, id - 27)
        case 65...96: (.glonass, id)
        case 120...158: name(of: id, in: 1)
        case 159...163: (.beidou, id - 158)
        case 193...202: (.qzss, id - 192)
        case 211...246: (.galileo, id - 210)
        default: (.other, id)
        }
    }
}
