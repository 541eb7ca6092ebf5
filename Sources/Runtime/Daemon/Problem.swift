import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixText

/// What an `error`, `lost` or `warning` record says, with the exit status that goes with it.
package struct Problem: Equatable, Sendable {
    package var code: String
    package var failure: Failure

    package init(code: String, _ failure: Failure) {
        self.code = code
        self.failure = failure
    }

    var keys: Scribe.Keys { [("code", .word(code)), ("message", .text(failure.message))] }

    static let signalLost: Problem = Problem(
        code: "no-signal",
        Failure(.noFix, "The signal is lost, or too poor to use. Tracking goes on when the antenna sees more sky."))

    init(_ cause: SearchFailure, after took: Duration, diagnosis: Diagnosis?) {
        switch cause {
        case .receiver(let trouble):
            let fallback = Failure(.unavailable, "The receiver sends no NMEA. Run 'pinfix doctor'.")
            self.init(code: trouble.rawValue, diagnosis?.failure ?? fallback)
        case .noSignal(let heard):
            self.init(code: "no-signal", Failure(.noFix, Self.advice(heard: heard, took: took, diagnosis: diagnosis)))
        }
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
