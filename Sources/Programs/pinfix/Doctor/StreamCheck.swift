import Geo
import PinfixLinux
import PinfixReceiver
import PinfixSetup
import PinfixText

/// Judges a source that has no wires and no speed: a connection, a pipe or a GNSS device of the kernel's.
struct StreamCheck {
    let source: Source
    let tree: Tree

    /// Nil for a serial port.
    init?(_ source: Source, in tree: Tree) {
        switch source {
        case .port, .usb: return nil
        // A missing file could have been a link to a port just as well.
        case .pipe(let path) where (try? Files.status(tree[path]))?.kind != .pipe: return nil
        case .gnss, .pipe, .standardInput, .network: break
        }
        self.source = source
        self.tree = tree
    }

    /// What the installed unit lacks, which a check that runs outside its sandbox would miss.
    var missingDropIn: Finding? { Sandbox.allows(source.unitLines, in: tree) ? nil : shutOut }

    /// The cause of a source that cannot be opened, or nil if a serial port's advice fits it too.
    func finding(for diagnosis: Diagnosis, isService: Bool) -> Finding? {
        switch (diagnosis, source) {
        case (.link(_, .noNetwork), _) where isService: return shutOut
        case (.link(let name, .noNetwork), _):
            return Finding(
                .port, .failed(.permission), "This program may not use the network, which \(name) needs.",
                remedy: "Run it outside its sandbox.")
        case (.cannotOpen(_, let error), .pipe) where error.isMissing && isService && !source.unitLines.isEmpty:
            return shutOut
        case (.cannotOpen, .pipe(let path)) where diagnosis.trouble == .permission:
            return Finding(
                .rights, .failed(.permission),
                "\(isService ? "The service" : Rights(port: path).user) may not open \(path).",
                remedy: "Give the pipe to the group \(Sandbox.group), which must be able to enter its folder too.",
                run: ["sudo chgrp \(Sandbox.group) \(path.shellWord)", "sudo chmod 660 \(path.shellWord)"])
        case (.locked(let path), .pipe):
            return Finding(
                .port, .failed(.unavailable), "Another pinfix reads \(path).",
                remedy: "If that is the service, name its socket with --socket. Else end it.")
        default: return nil
        }
    }

    /// Puts what was found of the stream into words that fit it.
    func reworded(_ findings: [Finding], diagnosis: Diagnosis?) -> [Finding] {
        findings.map { finding in
            var finding = finding
            switch (finding.check, finding.result, diagnosis) {
            case (.baud, .skipped, _): finding.message = "Only a serial port has one."
            case (.rights, .passed, _) where isNetwork: finding = Finding(.rights, .skipped, "A connection needs none.")
            case (.sentences, .failed, .badChecksums?): finding.remedy = Self.checksumRemedy
            case (.sentences, .warning, nil) where finding.remedy == Observation.checksumRemedy:
                finding.remedy = Self.checksumRemedy
            default: break
            }
            return finding
        }
    }

    private static let checksumRemedy: String = "Check what sends them, and that nothing else reads or writes there."

    private var isNetwork: Bool { if case .network = source { true } else { false } }

    private var shutOut: Finding {
        let problem =
            switch source {
            case .network(let address): "The service may not use the network, which \(address.text) needs"
            case .pipe(let path): "The service cannot see \(path)"
            default: "The service cannot reach its receiver"
            }
        return Sandbox.finding(.port, problem, needing: source.unitLines, in: tree)
    }
}
