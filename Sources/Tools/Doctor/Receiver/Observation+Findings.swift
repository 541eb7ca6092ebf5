import Geo
import NMEA
import PinfixBoards
import PinfixChecks
import PinfixEngine
import PinfixLinux
import PinfixReceiver
import PinfixText

extension Observation {
    /// A receiver locks on to signals from about this strength, in dB-Hz. Under open sky the best are over 40.
    private static let usableStrength: Int = 30
    static let checksumRemedy: String =
        "Check the ground wire, shorten the cable, and see that nothing else reads the port."
    private static let moreSky: String =
        "Give the antenna more open sky, away from the board. Aim it with 'pinfix status --watch'."

    /// Judges the baud rate, the sentences and the satellites of a port that could be opened. It stops at a failure.
    func findings(on board: Board?, uere: Metres) -> [Finding] {
        guard let link, diagnosis == nil else { return [dataFailure(on: board)] }
        var findings: [Finding] = []
        if link.load == .saturated {
            findings.append(Finding(.baud, .warning, LineLoad.finding, remedy: LineLoad.remedy))
        } else if let baud = link.baud {
            findings.append(Finding(.baud, .passed, "\(String(baud)) baud."))
        }
        findings.append(sentences)
        if !sentences.isFailure { findings.append(hasFix ? skyWithFix(uere: uere) : skyWithoutFix) }
        return findings
    }

    /// The failure for an open port that gives no usable NMEA or UBX.
    private func dataFailure(on board: Board?) -> Finding {
        guard let diagnosis else {
            return Finding(
                .sentences, .failed(.unavailable), "The service hears no receiver.",
                remedy: "Stop the service, then run doctor again.", run: ["sudo systemctl stop pinfix"])
        }
        switch diagnosis {
        case .silent(let port):
            var remedy = "The usual cause is swapped wires: the receiver's TX must go to the board's RX."
            let header = PortFinder(headerUART: board?.uart).header
            if header.flatMap(Files.resolved) == Files.resolved(port), let pins = board?.uartPins {
                remedy += " This board has \(pins)."
            }
            remedy += " Then check the receiver's power and ground."
            return Finding(.sentences, .failed(.unavailable), "\(port) is silent: nothing came in 5 s.", remedy: remedy)
        case .binary(let port):
            return Finding(
                .sentences, .failed(.badData),
                "\(port) sends no NMEA, and only u-blox binary (UBX) that holds no position.",
                remedy: "Stop gpsd, then cut the receiver's power for a moment. If a battery keeps its settings, "
                    + "switch it back to NMEA with gpsd's own tool.",
                run: ["sudo gpsctl -f -n \(port.shellWord)"])
        case .noise:
            return Finding(.baud, diagnosis.failure)
        default:
            return Finding(.sentences, diagnosis.failure)
        }
    }

    private var sentences: Finding {
        if let refusal { return Finding(.sentences, .failed(.badData), refusal.finding, remedy: refusal.remedy) }
        if let earlierRefusal {
            return Finding(
                .sentences, .warning, "The service last reported: \(earlierRefusal)",
                remedy: "Once you have corrected that, start a new search.", run: ["pinfix start"])
        }
        if let counts { return Self.sentences(counted: counts) }
        return Finding(
            .sentences, .passed, listener == .service ? "The service receives NMEA or UBX." : "NMEA or UBX arrives.")
    }

    private static func sentences(counted counts: EpochDecoder.Counts) -> Finding {
        let hasUBX = counts.ubxMessages > 0
        if !hasUBX, counts.epochs == 0, counts.skipped == counts.sentences {
            return Finding(
                .sentences, .failed(.badData), "The port gives NMEA, but none of it is about a position.",
                remedy: "Check that it is the GPS receiver, and switch its RMC and GGA sentences on.")
        }
        var tallies: [String] = []
        if !hasUBX || counts.sentences + counts.badChecksums > 0 {
            let (good, bad) = (String(counts.sentences), String(counts.badChecksums))
            tallies.append("\(good) good NMEA sentences, \(bad) with a wrong checksum.")
        }
        if hasUBX { tallies.append("\(String(counts.ubxFrames)) good UBX frames.") }
        let message = tallies.joined(separator: " ")
        // Opening the port in mid-sentence, or detecting its baud rate, spoils a sentence or two. Up to 5% is harmless.
        let harmlessCount = max(2, counts.sentences / 20)
        if counts.badChecksums <= harmlessCount { return Finding(.sentences, .passed, message) }
        return Finding(.sentences, .warning, message, remedy: checksumRemedy)
    }

    private var tally: String { "\(String(heard.count)) heard of \(String(satellites.count)) in view" }

    private var isSignalWeak: Bool { heard.filter { $0.strength >= Self.usableStrength }.count < Self.satellitesForFix }

    private func skyWithFix(uere: Metres) -> Finding {
        let accuracy = fix?.accuracy(uere: uere).map { " to \($0.value.spelled(decimals: 1)) m" } ?? ""
        if satellites.isEmpty {
            return Finding(.satellites, .passed, "A fix\(accuracy). The receiver lists no satellites (GSV).")
        }
        if isSignalWeak {
            let message = "\(tally), and a fix\(accuracy) on a weak signal."
            return Finding(.satellites, .warning, message, remedy: Self.moreSky)
        }
        return Finding(.satellites, .passed, "\(tally), and a fix\(accuracy).")
    }

    private var skyWithoutFix: Finding {
        if satellites.isEmpty, mayNotListSatellites {
            return Finding(
                .satellites, .warning, "The receiver lists no satellites (GSV), and no fix was seen.",
                remedy: "Put the antenna under open sky, and see whether a search gives a fix.")
        }
        if heard.isEmpty {
            return Finding(
                .satellites, .failed(.noFix), "No satellites heard.",
                remedy: "Move the antenna under open sky, facing up, and check its plug. "
                    + "If the receiver has only just been powered, try again in a minute.")
        }
        if heard.count < Self.satellitesForFix {
            return Finding(.satellites, .failed(.noFix), "Too few: \(tally), and a fix needs 4.", remedy: Self.moreSky)
        }
        if isSignalWeak {
            let message = "\(tally), but no fix yet. Fewer than 4 reach \(String(Self.usableStrength)) dB-Hz."
            return Finding(.satellites, .warning, message, remedy: Self.moreSky)
        }
        return Finding(
            .satellites, .warning, "\(tally), but no fix yet.",
            remedy: "Wait. A cold start takes a minute or two, and a receiver's very first fix up to 20 minutes.")
    }
}
