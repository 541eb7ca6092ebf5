import PinfixDaemon
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let track: Command = Command(
        "track", summary: "Print positions as the receiver moves",
        details: """
            Runs until Ctrl-C or the end of a replayed log. With --mode significant it reports only large moves. \
            A journal is written only if --output is given.
              pinfix simulate bike | pinfix track --replay - --distance-filter 50
            """,
        settings: searchSettings + [
            "mode", "distance-filter", "track-accuracy", "interval", "significant-distance", "activity", "auto-pause",
            "defer-distance", "defer-time", "heading-filter", "declination", "rotate-size", "keep",
        ]
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        if settings.locator.mode == .once { settings.locator.mode = .track }
        return try Foreground(settings).run()
    }
}
