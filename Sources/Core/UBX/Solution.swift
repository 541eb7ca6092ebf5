import Geo

/// What the messages of one epoch state, apart from the time and the satellites in view.
///
/// The messages may come in any order. PVT overrules all others, a position in degrees overrules one in ECEF, and SOL's
/// status overrules that of STATUS. The offsets are those of u-blox's interface description.
struct Solution {
    private enum Place {
        /// The angles are in ten-millionths of a degree, and the heights in millimetres.
        case geodetic(longitude: Int, latitude: Int, aboveEllipsoid: Int, aboveSea: Int)
        case ecef(ECEF)
    }

    private struct Status {
        /// The bits of `flags` that PVT, SOL and STATUS all have.
        static var commonBits: Int { 0b0000_0011 }
        static var rtkBits: Int { 0b1100_0000 }

        /// 0 is no fix, 1 dead reckoning, 2 a 2D fix, 3 a 3D fix, 4 a 3D fix with dead reckoning, and 5 a timing
        /// receiver's surveyed position.
        let type: Int
        /// As in PVT. Bit 0 says that the fix is within the receiver's limits, and bit 1 that it is differential. Bits
        /// 6 and 7 are 1 for RTK float, and 2 for RTK fixed.
        let flags: Int

        var isWithinLimits: Bool { flags & 0b01 != 0 }
        var isDeadReckoning: Bool { type == 1 }
        var is2D: Bool { type == 2 }
        var isTypeUnknown: Bool { type > 5 }
        var isValid: Bool { isWithinLimits && type >= 2 && !isTypeUnknown }

        var correction: Fix.Correction? {
            let rtk = flags >> 6
            if rtk == 2 { return .rtkFixed }
            if rtk == 1 { return .rtkFloat }
            return flags & 0b10 != 0 ? .differential : nil
        }
    }

    private(set) var kinds: MessageKinds = MessageKinds()
    private var place: Place?
    private var status: Status?
    private var accuracy: Metres?
    private var motion: Motion?
    private var velocity: ECEF?
    private var satellitesUsed: Int?
    private var hdop: Double?
    private var pdop: UInt16?

    @inline(__always) var hasPlace: Bool { place != nil }
    /// Whether the receiver says that it has a fix.
    @inline(__always) var isValid: Bool { status?.isValid ?? false }

    @inline(__always) mutating func read(_ message: Message) {
        kinds.insert(message.kind)
        let hasPVT = kinds.contains(.pvt)
        switch message.kind {
        case .pvt:
            // Bit 0 at offset 78 marks the position as invalid. In u-blox 7's PVT of 84 bytes, that byte is reserved.
            let isPlaceInvalid = message.length >= 92 && message.flag(78, bit: 0)
            status = Status(type: message.u8(20), flags: isPlaceInvalid ? 0 : message.u8(21))
            satellitesUsed = message.u8(23)
            readGeodetic(message, at: 24)
            motion = Motion(metresPerSecond: Double(message.i32(60)) / 1000, degrees: Double(message.i32(64)) / 1e5)
            pdop = UInt16(truncatingIfNeeded: message.u16(76))
        case .posllh where !hasPVT:
            readGeodetic(message, at: 4)
        case .sol where !hasPVT:
            // SOL's flags say nothing about RTK, so keep those bits from a STATUS that came earlier.
            let rtk = (status?.flags ?? 0) & Status.rtkBits
            status = Status(type: message.u8(10), flags: (message.u8(11) & Status.commonBits) | rtk)
            readECEF(message, at: 12)
            velocity = ECEF(message, at: 28)
            pdop = UInt16(truncatingIfNeeded: message.u16(44))
            satellitesUsed = message.u8(47)
        case .posecef where !hasPVT:
            readECEF(message, at: 4)
        case .status where !hasPVT:
            let statesRTK = message.flag(6, bit: 1)
            let rtk = statesRTK ? message.u8(7) & Status.rtkBits : 0
            let common = (status?.flags ?? message.u8(5)) & Status.commonBits
            status = Status(type: status?.type ?? message.u8(4), flags: common | rtk)
        case .velned where !hasPVT:
            motion = Motion(metresPerSecond: Double(message.u32(20)) / 100, degrees: Double(message.i32(24)) / 1e5)
        case .velecef where !hasPVT:
            velocity = ECEF(message, at: 4)
        case .dop:
            if pdop == nil { pdop = UInt16(truncatingIfNeeded: message.u16(6)) }
            hdop = Double(message.u16(12)) / 100
        case .posllh, .sol, .posecef, .status, .velned, .velecef, .timegps, .timeutc, .sat, .svinfo, .eoe: break
        }
    }

    /// Gives the epoch its fix and returns true. If there is no usable fix, it sets the epoch's refusal and returns
    /// false.
    func complete(_ epoch: inout Epoch, isTimeUncertain: Bool, sky: Sky) -> Bool {
        guard let place, let status, status.isValid, let time = epoch.time else {
            epoch.refusal = refusal
            return false
        }
        guard var fix = fix(at: place, time: time, refusal: &epoch.refusal) else { return false }
        let hasSky = kinds.contains(.sat) || kinds.contains(.svinfo)
        fix.satellitesUsed = satellitesUsed ?? (hasSky ? sky.used : nil)
        if fix.satellitesUsed == nil, status.is2D { fix.weakness = .listedInGSA }
        // The height of a 2D fix is assumed, not measured.
        if status.is2D { fix.altitude = nil }
        fix.hdop = hdop
        fix.pdopHundredths = pdop
        fix.receiverAccuracy = accuracy
        fix.correction = status.correction
        fix.isTimeUncertain = isTimeUncertain
        epoch.fix = fix
        epoch.dimensions = status.is2D ? .two : .three
        return true
    }

    /// Why an epoch that lacks a place, a valid status or a time is refused. Nil if the receiver just says "no fix".
    private var refusal: Refusal? {
        guard hasPlace else { return .noSentence }
        guard let status else { return .unknownStatus }
        if status.isValid { return .noTime }
        if status.isDeadReckoning { return .deadReckoning }
        return status.isTypeUnknown && status.isWithinLimits ? .unknownStatus : nil
    }

    @inline(__always) private func fix(at place: Place, time: Timestamp, refusal: inout Refusal?) -> Fix? {
        var horizon: Horizon?
        var degrees: (north: Double, east: Double) = (0, 0)
        switch place {
        case .geodetic(let longitude, let latitude, _, _):
            degrees = (Double(latitude) / 1e7, Double(longitude) / 1e7)
        case .ecef(let position) where !position.isZero:
            horizon = Horizon(position)
            // A position far from the Earth's surface is refused below as out of range.
            degrees = horizon.map { ($0.latitude, $0.longitude) } ?? (.infinity, .infinity)
        case .ecef: break
        }
        guard degrees != (0, 0), let coordinate = Coordinate(latitude: degrees.north, longitude: degrees.east) else {
            refusal = degrees == (0, 0) ? .zeroCoordinates : .coordinatesOutOfRange
            return nil
        }
        var fix = Fix(coordinate: coordinate, time: time)
        // ECEF gives no height above the sea: that takes a model of the geoid.
        if case .geodetic(_, _, let aboveEllipsoid, let aboveSea) = place {
            fix.altitude = Metres(Double(aboveSea) / 1000)
            let separation = Double(aboveEllipsoid - aboveSea) / 1000
            // The geoid lies within 110 m of the ellipsoid everywhere, so a larger value is a placeholder.
            if abs(separation) < 200 { fix.geoidSeparation = Metres(separation) }
        }
        var motion = motion
        if motion == nil, let velocity { motion = (horizon ?? Horizon(coordinate)).motion(of: velocity) }
        fix.metresPerSecond = motion?.metresPerSecond
        fix.course = motion?.course
        return fix
    }

    @inline(__always) private mutating func readGeodetic(_ message: Message, at offset: Int) {
        place = .geodetic(
            longitude: message.i32(offset), latitude: message.i32(offset + 4), aboveEllipsoid: message.i32(offset + 8),
            aboveSea: message.i32(offset + 12))
        accuracy = Self.accuracy(message.u32(offset + 16), perMetre: 1000)
    }

    /// Reads a position unless there is one already. Its accuracy is in 3D, which is an upper bound for the horizontal.
    @inline(__always) private mutating func readECEF(_ message: Message, at offset: Int) {
        guard place == nil else { return }
        place = .ecef(ECEF(message, at: offset))
        accuracy = Self.accuracy(message.u32(offset + 12), perMetre: 100)
    }

    /// A receiver that has no estimate sends 0 or the largest possible number.
    @inline(__always) private static func accuracy(_ units: Int, perMetre: Double) -> Metres? {
        units == 0 || units == Int(UInt32.max) ? nil : Metres(Double(units) / perMetre)
    }
}
