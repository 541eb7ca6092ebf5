import PinfixChecks
import PinfixLinux
import PinfixReceiver
import PinfixSetup
import PinfixText

/// Adapts doctor's findings to a source that has no wires and no baud rate: a connection, a pipe or a /dev/gnss device.
struct StreamCheck {
    private static let checksumRemedy: String = "Check what sends them, and that nothing else reads or writes there."

    private let source: Source

    /// Returns nil for a serial port.
    init?(_ source: Source) {
        switch source {
        case .port, .usb:
            return nil
        case .pipe(let path) where (try? Files.status(path))?.kind != .pipe:
            // Nothing shows that this is a pipe. A missing path could just as well be a link to an unplugged port.
            return nil
        case .gnss, .pipe, .standardInput, .network:
            self.source = source
        }
    }

    /// The finding for a source that `listener` could not open. Returns nil if the advice for a serial port fits too.
    func finding(for diagnosis: Diagnosis, listener: Listener) -> Finding? {
        switch (diagnosis, source, listener) {
        case (.link(let name, .noNetwork), _, .service):
            return Finding(
                .port, .failed(.permission), "The service's sandbox keeps it from the network, which \(name) needs.",
                remedy: "Have setup open the sandbox for the network.", run: Service.openSandboxCommands)
        case (.link(let name, .noNetwork), _, .doctor):
            return Finding(
                .port, .failed(.permission), "Doctor may not use the network, which \(name) needs.",
                remedy: "Run doctor outside any sandbox.")
        case (.cannotOpen(_, let error), .pipe(let path), .service) where error.isMissing:
            // `init` has seen the pipe, so it is missing only for the service.
            return Finding(
                .port, .failed(.permission), "The service's sandbox hides \(path).",
                remedy: "Have setup open the sandbox for the pipe.", run: Service.openSandboxCommands)
        case (.cannotOpen(_, let error), .pipe(let path), _) where error.isPermission:
            return forbiddenPipe(path, listener: listener)
        case (.locked(let path), .pipe, _):
            return Finding(
                .port, .failed(.unavailable), "Another pinfix process reads \(path).", remedy: Holder.otherPinfixRemedy)
        default:
            return nil
        }
    }

    private func forbiddenPipe(_ path: String, listener: Listener) -> Finding {
        let remedy = "Give the pipe to the group \(Sandbox.group), which must be able to enter its folder too."
        let share = ["sudo chgrp \(Sandbox.group) \(path.shellWord)", "sudo chmod 660 \(path.shellWord)"]
        switch listener {
        case .doctor:
            let message = "\(Rights.Login.current.user) may not open \(path)."
            return Finding(.rights, .failed(.permission), message, remedy: remedy, run: share)
        case .service:
            return Finding(
                .rights, .failed(.permission),
                "The service's user may not open \(path), or its sandbox hides the pipe.",
                remedy: remedy + " Then have setup open the sandbox for it.", run: share + Service.openSandboxCommands)
        }
    }

    /// Replaces the words of a finding that speak of wires or a baud rate.
    func reworded(_ finding: Finding, diagnosis: Diagnosis?) -> Finding {
        var finding = finding
        switch (finding.check, finding.result, diagnosis) {
        case (.baud, .skipped, _):
            finding.message = "Only a serial port has one."
        case (.rights, .passed, _):
            if case .network = source { finding = Finding(.rights, .skipped, "A connection needs none.") }
        case (.sentences, .failed, .badChecksums?):
            finding.remedy = Self.checksumRemedy
        case (.sentences, .warning, nil) where finding.remedy == Observation.checksumRemedy:
            finding.remedy = Self.checksumRemedy
        default:
            break
        }
        return finding
    }
}
