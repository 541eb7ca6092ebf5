import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixText

// The messages for a failed search, a lost track, and a time that cannot be trusted.

extension Problem {
    package init(_ diagnosis: Diagnosis) { self.init(diagnosis.trouble, diagnosis: diagnosis) }

    package init(_ refusal: Refusal) { self.init(.noPosition, "\(refusal.finding) \(refusal.remedy)") }

    init(_ cause: SearchFailure, after took: Duration, diagnosis: Diagnosis?) {
        switch cause {
        case .receiver(let trouble): self.init(trouble, diagnosis: diagnosis)
        case .noPosition(let refusal): self.init(refusal)
        case .noSignal(let heard): self.init(.noSignal, Self.advice(heard: heard, took: took, diagnosis: diagnosis))
        }
    }

    init(lostTo trouble: ReceiverTrouble?, refusal: Refusal?, diagnosis: Diagnosis?) {
        if let trouble {
            self.init(trouble, diagnosis: diagnosis)
        } else if let refusal {
            self.init(refusal)
        } else {
            self.init(
                .noSignal, "The signal is lost, or too poor to use. Tracking goes on when the antenna sees more sky.")
        }
    }

    private init(_ trouble: ReceiverTrouble, diagnosis: Diagnosis?) {
        let code = Code(rawValue: trouble.rawValue) ?? .noReceiver
        self.init(code, diagnosis?.failure.message ?? "The receiver sends no NMEA. Run 'pinfix doctor'.")
    }

    private static func advice(heard: Int?, took: Duration, diagnosis: Diagnosis?) -> String {
        let time = "\(took.inSeconds.spelled(decimals: 0)) s"
        if let diagnosis { return "No fix in \(time), and the receiver stopped talking. \(diagnosis.failure.message)" }
        return switch heard {
        case nil: "The receiver found no position in \(time). Move the antenna under open sky."
        case 0?: "No satellites heard in \(time). Move the antenna under open sky."
        case let count? where count < 4:
            "Too few satellites in \(time): \(String(count)) heard, and a fix needs 4. Give the antenna more open sky."
        case let count?:
            "Too few satellites were usable in \(time), of \(String(count)) heard. Give the antenna more open sky, "
                + "or raise 'cold-start': a first fix can take 20 minutes."
        }
    }
}

extension Refusal {
    package var finding: String {
        switch self {
        case .noSentence:
            "The receiver talks, but sends no sentence with a position: no GGA, GNS, RMC or GLL, nor UBX NAV-PVT."
        case .placesDisagree: "The receiver's sentences disagree on the position, and nothing tells which is wrong."
        case .statusesDisagree: "The receiver's sentences disagree on whether its position is valid."
        case .unknownStatus: "The receiver gives a position with an unknown fix quality or status."
        case .noTime: "The receiver gives a position, but its time is missing or unreadable."
        case .unconfirmed: "The receiver gave a position, but no second one to show that it is current."
        case .deadReckoning: "The receiver's position is estimated by dead reckoning, not measured."
        case .manualInput: "The receiver's position is manual input, not measured."
        case .simulator: "The receiver is in simulator mode, so its position is not measured."
        case .minusSign: "The receiver's position has a minus sign beside N or E, which contradicts the letter."
        case .zeroCoordinates: "The receiver calls its position valid, but gives 0, 0, which is a placeholder."
        case .unreadableCoordinates:
            "The receiver calls its position valid, but the coordinates are empty or unreadable."
        case .coordinatesOutOfRange: "The receiver calls its position valid, but the coordinates are out of range."
        }
    }

    package var remedy: String {
        switch self {
        case .noSentence: "Turn one of them on in the receiver's settings."
        case .placesDisagree, .statusesDisagree:
            "Check that only one receiver is on the line, then reset it or update its firmware."
        case .unknownStatus, .noTime: "Turn RMC on in the receiver's settings, or update its firmware."
        case .unconfirmed: "Check its power and cable, or raise 'timeout' if it speaks seldom."
        case .deadReckoning: "Wait for a measured fix, or turn dead reckoning off in the receiver's settings."
        case .manualInput: "Turn its manual or fixed-position mode off."
        case .simulator: "Turn its simulator or demo mode off."
        case .minusSign, .zeroCoordinates, .unreadableCoordinates, .coordinatesOutOfRange:
            "Reset the receiver to its factory settings, or update its firmware."
        }
    }
}

extension TimeCheck.Doubt {
    package var message: String {
        switch self {
        case .noFix: "The receiver has no fix, and until then its time may be anything. Give the antenna open sky."
        case .noDate: "The receiver states no date. Turn RMC or ZDA on in its settings."
        case .leapSeconds:
            "The receiver is unsure of the leap seconds. Give it 20 minutes of open sky, and turn NAV-PVT or NAV-TIMEGPS on."
        case .beforeRelease(let date):
            "The receiver reports a date in \(String(date.parts.year)), before this release of pinfix, so the date cannot be "
                + "right. Check that 'device' is a live receiver and not a recording."
        case .farAhead(let date):
            "The receiver reports a date in \(String(date.parts.year)), which is too far ahead to believe. "
                + "Update the receiver's firmware, or update pinfix."
        case .unsteady: "The receiver's time does not keep pace with a clock. Check that its line is not overloaded."
        case .saturatedLine: "\(LineLoad.finding) \(LineLoad.remedy)"
        }
    }
}
