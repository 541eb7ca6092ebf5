import Geo

/// What a position sentence says about the validity of its position. The cases run from the worst to the best.
enum FixStatus: UInt8 {
    /// The receiver says that it has no fix.
    case void
    /// GGA's quality field is empty.
    case unstated
    /// The status field says "valid", but the mode field says "no fix".
    case contradictory
    /// An unknown status letter. It counts as no fix.
    case garbled
    case simulated, manual, estimated
    /// A value that no standard lists. It neither gives a fix nor denies one.
    case unlisted
    case plain, differential, rtkFloat, rtkFixed

    /// Replaces the generated getter, which the compiler does not inline into other files.
    @inline(__always) var rawValue: UInt8 { unsafeBitCast(self, to: UInt8.self) }

    @inline(__always) var isMeasured: Bool { rawValue >= Self.plain.rawValue }
    @inline(__always) var deniesFix: Bool { !isMeasured && self != .unlisted && self != .unstated }

    @inline(__always) var correction: Fix.Correction? {
        switch self {
        case .differential: .differential
        case .rtkFloat: .rtkFloat
        case .rtkFixed: .rtkFixed
        default: nil
        }
    }

    /// Why pinfix refuses a position with this status. It is nil for a valid status, and for a plain "no fix".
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

    /// Combines the status letter and the mode letter of RMC or GLL. A missing letter is 0: old receivers send no mode.
    @inline(__always) init(_ status: UInt32, mode: UInt32) {
        self = .plain
        if _fastPath(status == code("A") && (mode == code("A") || mode == 0)) { return }
        let stated = FixStatus(mode: mode)
        if stated != .void, stated.deniesFix {
            self = stated
        } else if status != code("A"), status != code("D") {
            let saysNoFix = status == code("V") || status == code("N") || status == 0 || stated == .void
            self = saysNoFix ? .void : .garbled
        } else if stated == .void {
            self = .contradictory
        } else if stated.rawValue > Self.plain.rawValue {
            self = stated
        } else if status == code("D") {
            // Unicore receivers put D in the status field for a differential fix.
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
    /// Reads GGA's quality field. 9 is not in the standard: NovAtel receivers use it for an SBAS fix.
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

    /// Reads GNS's mode field, which has one letter for each satellite system, and returns the best of them.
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
