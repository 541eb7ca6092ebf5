import PinfixDaemon
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    /// The settings that every search in the foreground obeys.
    static let searchSettings: [String] = [
        "device", "baud", "replay", "no-checksum", "standby", "board", "accuracy", "uere", "timeout", "cold-start",
        "index", "format", "output", "on-event", "hook-events", "hook-timeout",
    ]

    static let once: Command = Command(
        "once", summary: "Search for one fix and print it",
        details: """
            Prints one record: the fix, or why there is none. A terminal shows the search's progress, and Ctrl-C \
            ends it with the best fix so far. A journal is written only if --output is given.
              pinfix once --device /dev/ttyUSB0
              pinfix simulate static | pinfix once --replay -
            """,
        settings: searchSettings
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        settings.locator.mode = .once
        return try Foreground(settings).run()
    }
}
