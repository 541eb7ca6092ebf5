import Geo

/// A satellite system, in the order of NMEA's system ids. SBAS counts as GPS here, with the numbers 33 to 64.
enum SkySystem: UInt8 {
    case gps, glonass, galileo, beidou, qzss, navic, other

    /// Replaces the generated getter, which the compiler does not inline into other files.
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

    /// The index of a satellite in `Sky`'s table. Makers number satellites differently, and all the numbers for one
    /// satellite give the same index. 1 to 64 are numbers within this system, and 65 to 99 are always GLONASS.
    @inline(__always) func slot(of number: Int) -> Int? {
        if _fastPath(number >= 1 && number <= 64) { return firstSlot &+ number &- 1 }
        if number >= 65, number <= 99 { return SkySystem.glonass.firstSlot &+ number &- 65 }
        return slot(ofExtended: number)
    }

    @inline(__always) private var firstSlot: Int { Int(rawValue) &* Self.slotsEach }

    /// Handles the makers' own ranges of three digits, most of which imply a system.
    private func slot(ofExtended number: Int) -> Int? {
        if number < 1 { return nil }
        if number >= 101, number <= 163, self == .galileo || self == .beidou { return firstSlot + number - 101 }
        // These are SBAS satellites under their PRNs. NMEA's own numbers for them are 33 to 64.
        if number >= 120, number <= 151 { return SkySystem.gps.firstSlot + 32 + (number - 120) }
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
    /// The fields after the first three, which are the number of pages, this page's number and the number of
    /// satellites.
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
        // With 3 + 4n fields there is no id, and a final 5 is the last satellite's strength.
        trailingID == 5 && fieldCount % 4 != 3 ? .qzss : .beidou
    }

    /// How many fields of a GSA are places for satellites, and the system id if it ends with one.
    ///
    /// The standard has 17 fields: two modes, 12 places and three DOPs. NMEA 4.10 adds the system id as the 18th. Some
    /// receivers send more or fewer places.
    var gsaLayout: (places: Int, systemID: UInt8?) {
        let count = fieldCount
        let systemID = count == 17 ? nil : trailingID
        let hasIDField = count == 18 || systemID != nil
        let otherFields = hasIDField ? 6 : 5
        return (max(0, count - otherFields), systemID)
    }
}

/// A satellite's elevation and azimuth. Only `Sky.satellites` needs them, so the fast path keeps the digits
/// unconverted.
enum Angles {
    /// The text "nn,ee,aa" (number, elevation and two digits of the azimuth), and the azimuth's third digit.
    case digits(Digits, lastOfAzimuth: UInt8)
    /// Degrees, with −1 for an angle that is not stated.
    case values(elevation: Int16, azimuth: Int16)

    var degrees: (elevation: Int, azimuth: Int) {
        switch self {
        case .digits(let digits, let last): (digits.pair(at: 3), digits.pair(at: 6) * 10 + Int(last))
        case .values(let elevation, let azimuth): (Int(elevation), Int(azimuth))
        }
    }
}
