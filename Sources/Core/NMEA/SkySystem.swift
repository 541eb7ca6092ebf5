import Geo

/// A satellite system as NMEA numbers it. SBAS shares the numbers of GPS.
enum SkySystem: UInt8 {
    case gps, glonass, galileo, beidou, qzss, navic, other

    static var count: Int { 7 }
    static var slotsEach: Int { 64 }

    @inline(__always) init(talker: UInt32, systemID: UInt8? = nil) {
        if let systemID, systemID >= 1, systemID <= 6 {
            self = SkySystem(rawValue: systemID &- 1) ?? .other
            return
        }
        switch talker {
        case code("G", "L"): self = .glonass
        case code("G", "A"): self = .galileo
        case code("G", "B"), code("B", "D"), code("P", "Q"): self = .beidou
        case code("G", "Q"), code("Q", "Z"): self = .qzss
        case code("G", "I"): self = .navic
        case code("I", "M"): self = .other
        default: self = .gps
        }
    }

    /// One index for a satellite, whichever of the makers' numberings names it.
    @inline(__always) func slot(of number: Int) -> Int? {
        if _fastPath(number >= 1 && number <= 64) { return firstSlot &+ number &- 1 }
        if number >= 65, number <= 99 { return SkySystem.glonass.firstSlot &+ number &- 65 }
        return slot(ofExtended: number)
    }

    private var firstSlot: Int { Int(rawValue) &* Self.slotsEach }

    private func slot(ofExtended number: Int) -> Int? {
        if number < 1 { return nil }
        if number >= 101, number <= 163, self == .galileo || self == .beidou { return firstSlot + number - 101 }
        if number >= 120, number <= 151 { return SkySystem.gps.firstSlot + number - 88 }
        if number >= 193, number <= 200 || (number <= 202 && self == .qzss) {
            return SkySystem.qzss.firstSlot + number - 193
        }
        if number >= 201, number <= 263, self != .galileo { return SkySystem.beidou.firstSlot + number - 201 }
        if number >= 301, number <= 336 { return SkySystem.galileo.firstSlot + number - 301 }
        if number >= 401, number <= 463 { return SkySystem.beidou.firstSlot + number - 401 }
        return SkySystem.other.firstSlot + number % Self.slotsEach
    }

    static func name(ofSlot slot: Int) -> Satellite.System {
        switch SkySystem(rawValue: UInt8(slot / slotsEach)) ?? .other {
        case .gps: slot < 32 ? .gps : .sbas
        case .glonass: .glonass
        case .galileo: .galileo
        case .beidou: .beidou
        case .qzss: .qzss
        case .navic: .navic
        case .other: .other
        }
    }
}
