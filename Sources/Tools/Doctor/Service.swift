import PinfixChecks
import PinfixControl
import PinfixLinux

/// What doctor learns when it asks the control socket for the service's status.
enum Service {
    case running(Status)
    /// The settings are those of the installed unit, and nothing listens.
    case stopped
    /// Nothing listens, and no installed unit uses these settings.
    case absent
    /// The socket is there but gave no status, as when the user may not connect to it.
    case unreachable(Failure)

    /// The commands that make systemd apply a changed unit.
    static let restartCommands: [String] = ["sudo systemctl daemon-reload", "sudo systemctl restart pinfix"]
    /// The commands that open the unit's sandbox as far as the settings need.
    static let openSandboxCommands: [String] = ["sudo pinfix setup"] + restartCommands
    static let reloadCommand: String = "sudo systemctl reload pinfix"

    init(askingOn socket: String, isInstalled: Bool) {
        do throws(Failure) {
            self = .running(try ControlClient.ask(.status, socket: socket))
        } catch {
            if error.status == .unavailable {
                self = isInstalled ? .stopped : .absent
            } else {
                self = .unreachable(error)
            }
        }
    }

    var status: Status? {
        guard case .running(let status) = self else { return nil }
        return status
    }

    var finding: Finding {
        switch self {
        case .running(let status):
            Finding(.service, .passed, "Running, in the state '\(status.state.rawValue)'.")
        case .stopped:
            Finding(
                .service, .warning,
                "Installed, but not running. Only the running service can check its own sandbox and rights, "
                    + "so the checks below are made with yours.",
                remedy: "Start the service, then run doctor again.", run: ["sudo systemctl enable --now pinfix"])
        case .absent:
            Finding(.service, .skipped, "Not running.")
        case .unreachable(let failure):
            Finding(.service, failure)
        }
    }
}
