import Geo

/// What a position sentence says of its own position, in rising order of worth.
enum FixStatus: UInt8 {
    case void
    /// No status: GGA's quality is empty.
    case unstated
    /// Valid by its status, and no fix by its mode.
    case contradictory
    /// A status letter that means nothing, which counts as no fix.
    case garbled
    case simulated, manual, estimated
    /// A value that no standard lists. It neither gives a fix nor denies one.
    case unlisted
    case plain, differential, rtkFloat, rtkFixed

    /// The compiler's own getter would be a call from any other file.
    @inline(__always) var rawValue: UInt8 { unsafeBitCast(self, to: UInt8.self) }

    @inline(__always) var isMeasured: Bool { rawValue >= Self.plain.rawValue }
    @inline(__always) var deniesFix: Bool { !isMeasured && self != .unlisted && self != .unstated }

    @inline(__always) var correction: Fix.Correction? {
        self == .differential ? .differential : self == .rtkFloat ? .rtkFloat : self == .rtkFixed ? .rtkFixed : nil
    }

    /// Why a place that comes with this status is no fix. Nil where the receiver itself says that it has none.
    @inline(__always) var refusal: Refusal? {
        switch self {
        case .contradictory: .statusesDisagree
        case .garbled, .unlisted: .unknownStatus
        case .simulated: .simulator
        case .manual: .manualInput
        case .estimated: .deadReckoning
        case .void, .unstated, .plain, .differential, .rtkFloat, .rtkFixed: nil
        }
    }

    /// The status and the mode of RMC or GLL. Old receivers have no mode.
    @inline(__always) init(_ status: UInt32, mode: UInt32) {
        self = .plain
        if _fastPath(status == code("A") && (mode == code("A") || mode == 0)) { return }
        let stated = FixStatus(mode: mode)
        if stated != .void, stated.deniesFix {
            self = stated
        } else if status != code("A"), status != code("D") {
            self = status == code("V") || status == code("N") || status == 0 || stated == .void ? .void : .garbled
        } else if stated == .void {
            self = .contradictory
        } else if stated.rawValue > Self.plain.rawValue {
            self = stated
        } else if status == code("D") {
            // Unicore's word for a differential fix.
            self = .differential
        }
    }

    @inline(__always) init(mode: UInt32) {
        switch mode {
        case code("A"), code("P"): self = .plain
        case code("D"): self = .differential
        case code("F"): self = .rtkFloat
        case code("R"): self = .rtkFixed
        case code("N"): self = .void
        case code("E"): self = .estimated
        case code("M"): self = .manual
        case code("S"): self = .simulated
        default: self = .unlisted
        }
    }
}

extension Fields {
    /// GGA's quality. NovAtel's 9 is an SBAS fix.
    @inline(__always) mutating func quality() -> FixStatus {
        if digits(shaped: "1,") != nil { return .plain }
        let isEmpty = isAtEmptyField
        switch integer() ?? -1 {
        case 0: return .void
        case 1, 3: return .plain
        case 2, 9: return .differential
        case 4: return .rtkFixed
        case 5: return .rtkFloat
        case 6: return .estimated
        case 7: return .manual
        case 8: return .simulated
        default: return isEmpty ? .unstated : .unlisted
        }
    }

    /// The best of the modes of GNS, which has a letter for each satellite system.
    @inline(__always) mutating func bestMode() -> FixStatus {
        var best = FixStatus.void
        while let letter = takeLetter() {
            let mode = FixStatus(mode: letter)
            let status = mode == .unlisted ? .garbled : mode
            if status.rawValue > best.rawValue { best = status }
        }
        return endField() ? best : .garbled
    }
}
