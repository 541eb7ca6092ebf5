import Geo
import NMEA
import PinfixBoards
import PinfixEngine
import PinfixLinux
import PinfixReceiver
import PinfixText

extension Observation {
    /// A receiver locks on to signals from about this strength, in dB-Hz. Under open sky the best are over 40.
    private static let usableStrength: Int = 30
    static let checksumRemedy: String =
        "Check the ground wire, shorten the cable, and see that nothing else reads the port."

    /// The baud rate, sentences and satellites of a port that could be opened.
    func findings(on board: Board?, uere: Metres) -> [Finding] {
        guard let link, diagnosis == nil else { return [streamFailure(on: board)] }
        let findings = (link.baud.map { [Finding(.baud, .passed, "\(String($0)) baud.")] } ?? []) + [sentences]
        guard sentences.failure == nil else { return findings }
        var sky = sky(uere: uere)
        sky.satellites = satellites
        return findings + [sky]
    }

    private func streamFailure(on board: Board?) -> Finding {
        switch diagnosis {
        case .silent(let port)?:
            let isHeader = PortFinder(headerUART: board?.uart).header.flatMap(Files.resolved) == Files.resolved(port)
            let pins = (isHeader ? board?.uartPins : nil).map { " This board has \($0)." } ?? ""
            return Finding(
                .sentences, .failed(.unavailable), "\(port) is silent: nothing came in 5 s.",
                remedy: "The usual cause is swapped wires: the receiver's TX must go to the board's RX.\(pins) "
                    + "Then check the receiver's power and ground.")
        case .binary(let port)?:
            return Finding(
                .sentences, .failed(.badData),
                "\(port) sends no NMEA, and only u-blox binary (UBX) that holds no position.",
                remedy: "Stop gpsd, then cut the receiver's power for a moment. If a battery keeps its settings, "
                    + "switch it back to NMEA with gpsd's own tool.",
                run: ["sudo gpsctl -f -n \(port.shellWord)"])
        case let diagnosis?:
            if case .noise = diagnosis { return Finding(.baud, diagnosis.failure) }
            return Finding(.sentences, diagnosis.failure)
        case nil:
            let fallback = "The service hears no receiver. Stop the service, then run pinfix doctor again."
            return Finding(.sentences, Failure(.unavailable, fallback))
        }
    }

    private var sentences: Finding {
        if let refusal { return Finding(.sentences, .failed(.badData), refusal.finding, remedy: refusal.remedy) }
        if let earlierRefusal {
            return Finding(
                .sentences, .warning, "The service last reported: \(earlierRefusal)",
                remedy: "Once that is mended, run 'pinfix start'.")
        }
        guard let counts else {
            return Finding(
                .sentences, .passed, isFromService ? "The service receives NMEA or UBX." : "NMEA or UBX arrives.")
        }
        let nmea =
            "\(String(counts.sentences)) good NMEA sentences, \(String(counts.badChecksums)) with a wrong checksum."
        let ubx = "\(String(counts.ubxFrames)) good UBX frames."
        let hasUBX = counts.ubxMessages > 0
        let message = !hasUBX ? nmea : counts.sentences + counts.badChecksums == 0 ? ubx : "\(nmea) \(ubx)"
        if !hasUBX, counts.epochs == 0, counts.skipped == counts.sentences {
            return Finding(
                .sentences, .failed(.badData), "The port gives NMEA, but none of it is about a position.",
                remedy: "Check that it is the GPS receiver, and switch its RMC and GGA sentences on.")
        }
        // Joining a stream, or finding its speed, can spoil a sentence or two.
        guard counts.badChecksums > max(2, counts.sentences / 20) else { return Finding(.sentences, .passed, message) }
        return Finding(.sentences, .warning, message, remedy: Self.checksumRemedy)
    }

    private func sky(uere: Metres) -> Finding {
        let strongCount = heard.filter { $0.strength >= Self.usableStrength }.count
        let tally = "\(String(heard.count)) heard of \(String(satellites.count)) in view"
        let accuracy = fix?.accuracy(uere: uere).map { " to \($0.value.spelled(decimals: 1)) m" } ?? ""
        let moreSky = "Give the antenna more open sky, away from the board. Aim it with 'pinfix status --watch'."
        if hasFix {
            guard !satellites.isEmpty else {
                return Finding(.satellites, .passed, "A fix\(accuracy). The receiver lists no satellites (GSV).")
            }
            guard strongCount < 4 else { return Finding(.satellites, .passed, "\(tally), and a fix\(accuracy).") }
            return Finding(.satellites, .warning, "\(tally), and a fix\(accuracy) on a weak signal.", remedy: moreSky)
        }
        if satellites.isEmpty, mayLackSky {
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
        if heard.count < 4 {
            return Finding(.satellites, .failed(.noFix), "Too few: \(tally), and a fix needs 4.", remedy: moreSky)
        }
        let wait = "Wait: a cold start takes a minute or two, and a very first one up to 20."
        let weak = strongCount < 4 ? " Fewer than 4 reach \(String(Self.usableStrength)) dB-Hz." : ""
        return Finding(.satellites, .warning, "\(tally), but no fix yet.\(weak)", remedy: weak.isEmpty ? wait : moreSky)
    }
}
