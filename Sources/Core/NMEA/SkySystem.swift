import Geo

/// A satellite system as NMEA numbers it. SBAS shares the numbers of GPS.
enum SkySystem: UInt8 {
    case gps, glonass, galileo, beidou, qzss, navic, other

    /// The compiler's own getter would be a call from any other file.
    @inline(__always) var rawValue: UInt8 { unsafeBitCast(self, to: UInt8.self) }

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

    @inline(__always) private var firstSlot: Int { Int(rawValue) &* Self.slotsEach }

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
        let names: [Satellite.System] = [.gps, .glonass, .galileo, .beidou, .qzss, .navic, .other]
        return (32..<slotsEach).contains(slot) ? .sbas : names[slot / slotsEach]
    }
}

/// One GSV sentence: a page of a talker's list of the satellites in view.
struct GSVPage {
    let talker: SkySystem
    let isFirst: Bool
    let isLast: Bool
    /// The fields after the heading.
    let satellites: Fields

    @_transparent init(_ sentence: Sentence) {
        var fields = sentence.fields
        let digits = fields.digits(shaped: "0,0,00,")
        let pages = digits?.digit(at: 0) ?? fields.integer() ?? 0
        let page = digits?.digit(at: 2) ?? fields.integer() ?? 0
        if digits == nil { fields.skip() }
        let isShared = sentence.talker == code("P", "Q")
        talker = _slowPath(isShared) ? sentence.systemUnderPQ : SkySystem(talker: sentence.talker)
        isFirst = page <= 1
        isLast = page >= pages
        satellites = fields
    }
}

extension Sentence {
    /// Qualcomm sends BeiDou and QZSS under one talker, and ends each GSV with the system's id.
    @inline(never) fileprivate var systemUnderPQ: SkySystem {
        // With a heading of three fields and four for each satellite, the last field may be a strength.
        trailingID == 5 && fieldCount % 4 != 3 ? .qzss : .beidou
    }

    /// The standard's GSA has 12 places for satellites between two modes and three DOPs. Receivers have more or fewer.
    var gsaLayout: (places: Int, systemID: UInt8?) {
        let count = fieldCount
        let systemID = count == 17 ? nil : trailingID
        return (max(0, count - (count == 18 || systemID != nil ? 6 : 5)), systemID)
    }
}

/// Where a satellite stands. No epoch needs it, so the usual digits are converted only when the sky is listed.
enum Angles {
    /// "nn,ee,aa", and the digit after it.
    case digits(Digits, lastOfAzimuth: UInt8)
    /// One that is not stated is -1.
    case values(elevation: Int16, azimuth: Int16)

    var degrees: (elevation: Int, azimuth: Int) {
        switch self {
        case .digits(let digits, let last): (digits.pair(at: 3), digits.pair(at: 6) * 10 + Int(last))
        case .values(let elevation, let azimuth): (Int(elevation), Int(azimuth))
        }
    }
}
