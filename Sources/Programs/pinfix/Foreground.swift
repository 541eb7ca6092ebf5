import Geo
import PinfixBoards
import PinfixControl
import PinfixDaemon
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixSettings

extension Command {
    /// The settings that say where a live receiver is, and how to talk to it.
    static let receiverSettings: [String] = [
        "device", "baud", "no-checksum", "standby", "start-command", "start-port", "board", "socket",
    ]

    /// The settings that every search in the foreground obeys.
    static let searchSettings: [String] =
        receiverSettings + [
            "replay", "accuracy", "uere", "timeout", "cold-start", "warm-up", "index", "format", "output", "on-event",
            "hook-events", "hook-timeout", "units",
        ]

    static let once: Command = Command(
        "once", summary: "Search for one fix and print it",
        details: """
            Prints one record: the fix, or why there is none. A terminal shows the search's progress, and Ctrl-C \
            ends it with the best fix so far. A journal is written only if --output is given. While the service holds \
            the port, it listens through the service.

              pinfix once --device /dev/ttyUSB0
              pinfix simulate static | pinfix once --replay -
            """,
        settings: searchSettings, leading: ["device", "replay", "accuracy", "timeout", "format"]
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        settings.addStoredRegions(warn: Console.warn)
        settings.locator.mode = .once
        return try Foreground(settings).run()
    }

    static let track: Command = Command(
        "track", summary: "Print positions as the receiver moves",
        details: """
            Runs until Ctrl-C or the end of a replayed log. With --mode significant it reports only large moves.

              pinfix track --device /dev/ttyUSB0 --output trip.log
              pinfix simulate bike | pinfix track --replay - --distance-filter 50
            """,
        settings: searchSettings + [
            "mode", "distance-filter", "track-accuracy", "interval", "significant-distance", "activity", "auto-pause",
            "heartbeat", "defer-distance", "defer-time", "heading-filter", "declination", "rotate-size", "keep",
        ],
        leading: ["device", "replay", "distance-filter", "output", "format"]
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        settings.addStoredRegions(warn: Console.warn)
        if settings.locator.mode == .once { settings.locator.mode = .track }
        settings.locator.trackIfWatching()
        return try Foreground(settings).run()
    }
}
