import PinfixDaemon
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let run: Command = Command(
        "run", summary: "Run the service: search at boot, show the LED, obey the button",
        details: """
            Appends a record to the journal for each search and its outcome. Follow it with:
              tail -F /var/lib/pinfix/fixes.log

            SIGUSR1 is a press of the button, SIGHUP reloads the settings, and SIGTERM ends the service cleanly.
            """,
        options: [Option("leds-off", help: "Only put the LEDs out, as a crash can leave one lit.")],
        settings: Settings.options.map { $0.name }
    ) { arguments throws(Failure) in
        if arguments.has("leds-off") {
            try Daemon.darken(flags: arguments.settings)
        } else {
            try Daemon(flags: arguments.settings).run()
        }
        return .done
    }
}
