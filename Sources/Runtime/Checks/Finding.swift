import PinfixLinux

/// The outcome of one check, with what to do about it.
package struct Finding: Equatable, Sendable {
    package enum Check: String, CaseIterable, Sendable {
        case board, settings, service, port, rights, baud, sentences, satellites, gpio, led, button, index, journal
        case modem, chrony, gpsd, web, hook
    }

    package enum Result: Equatable, Sendable {
        case passed, warning, skipped
        case failed(ExitStatus)
    }

    package var check: Check
    package var result: Result
    /// What was found, in whole sentences.
    package var message: String
    /// What to do next, in whole sentences.
    package var remedy: String?
    /// Shell commands that carry the remedy out.
    package var commands: [String]
    /// Lines that the remedy asks the user to add to the settings file.
    package var settings: [String] = []
    /// The absolute path of the file that was checked, if the check was about one file.
    package var path: String?
    /// Set if the kernel refused the use of `path`. Another process can then compare that with what it sees itself.
    package var denial: Denial?
    /// Set for a file that can be written: `Folder.identity` of the folder in which the writes would land.
    package var folderIdentity: String?

    package init(
        _ check: Check, _ result: Result, _ message: String, remedy: String? = nil, run commands: [String] = []
    ) {
        self.check = check
        self.result = result
        self.message = message
        self.remedy = remedy
        self.commands = commands
    }

    package init(_ check: Check, _ failure: Failure) {
        self.init(check, .failed(failure.status), failure.cause, remedy: failure.remedy)
    }

    /// The exit status that this finding calls for, or nil if the check did not fail.
    package var exitStatus: ExitStatus? {
        guard case .failed(let status) = result else { return nil }
        return status
    }

    package var isFailure: Bool { exitStatus != nil }

    /// The message and then the remedy.
    package var sentences: String { [message, remedy].compactMap { $0 }.joined(separator: " ") }

    package var asWarning: Finding {
        var finding = self
        finding.result = .warning
        return finding
    }

    /// The warning for settings that watch a region, but have neither a buzzer nor a hook for its alarm.
    package static let unheardAlarm: Finding = Finding(
        .hook, .warning, "No hook gets 'alarm' and no buzzer is set, so only the LED would show an alarm.",
        remedy: "Set 'buzzer'. Or set 'on-event', and have 'hook-events' include alarm.")

    /// Returns the finding with `path` and `denial` set. A relative path is made absolute, because the process that
    /// reads the finding may have another working folder.
    func about(_ path: String, denial: Denial? = nil) -> Finding {
        var finding = self
        finding.path = path
        finding.denial = denial
        if !path.hasPrefix("/"), let folder = Files.resolved(".") {
            finding.path = folder == "/" ? "/" + path : folder + "/" + path
        }
        return finding
    }
}
