import PinfixBoards
import PinfixLocation
import PinfixReceiver
import PinfixRecords

/// Every setting, at its default until a file or a flag says otherwise.
package struct Settings: Equatable, Sendable {
    package static let defaultPath: String = "/etc/pinfix/pinfix.conf"
    package static let defaultIndex: String = "/var/lib/pinfix/maps"

    package var receiver: ReceiverSettings = ReceiverSettings()
    package var replay: String?
    package var board: String = "auto"
    package var panel: PanelSettings = PanelSettings()
    package var output: String = "/var/lib/pinfix/fixes.log"
    /// `once` and `track` write a journal only then.
    package var outputIsFlag: Bool = false
    package var format: RecordFormat = .text
    package var rotateSize: Int = 64 << 20
    package var keep: Int?
    package var socket: String = "/run/pinfix/control"
    package var searchAtBoot: Bool = true
    package var locator: LocatorSettings = LocatorSettings()
    package var hooks: HookSettings = HookSettings()
    var namedIndexes: [String] = []

    package init() {}

    package var indexPaths: [String] { indexIsDefault ? [Self.defaultIndex] : namedIndexes }
    package var indexIsDefault: Bool { namedIndexes.isEmpty }
    package var acceptsMissingChecksums: Bool { receiver.acceptsMissingChecksums }
}

package struct HookSettings: Equatable, Sendable {
    /// Each is a program followed by its arguments.
    package var commands: [[String]] = []
    /// Nil means all.
    package var events: [String]?
    package var timeLimit: Duration = .seconds(10)

    static let knownEvents: [String] = [
        "searching", "fix", "error", "stopped", "tracking", "position", "lost", "found", "paused", "resumed", "visit",
        "enter", "exit", "inside", "heading", "tag", "warning",
    ]

    package init() {}
}
