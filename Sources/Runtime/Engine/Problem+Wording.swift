import PinfixText

extension Problem {
    package init(_ diagnosis: Diagnosis) { self.init(diagnosis.trouble, diagnosis: diagnosis) }

    init(_ cause: SearchFailure, after took: Duration, diagnosis: Diagnosis?) {
        switch cause {
        case .receiver(let trouble): self.init(trouble, diagnosis: diagnosis)
        case .noSignal(let heard): self.init(.noSignal, Self.advice(heard: heard, took: took, diagnosis: diagnosis))
        }
    }

    init(lostTo trouble: ReceiverTrouble?, diagnosis: Diagnosis?) {
        let sky = "The signal is lost, or too poor to use. Tracking goes on when the antenna sees more sky."
        self = trouble.map { Problem($0, diagnosis: diagnosis) } ?? Problem(.noSignal, sky)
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
