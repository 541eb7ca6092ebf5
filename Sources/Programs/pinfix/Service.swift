import PinfixControl
import PinfixDaemon
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let run: Command = Command(
        "run", summary: "Run the service: search at boot, show the LED, obey the button",
        details: """
            Appends a record to the journal for each search and its outcome. On a board, systemd runs this command. \
            SIGUSR1 is a press of the button, SIGHUP reloads the settings, and SIGTERM ends the service cleanly.

              pinfix run --mode track --output fixes.log --socket control
            """,
        options: [Option("leds-off", help: "Only switch the LEDs and the buzzer off, as a crash can leave one on.")],
        settings: Settings.options.map { $0.name }.filter { $0 != Settings.journalOption.name },
        leading: ["config", "device", "mode", "output", "index"]
    ) { arguments throws(Failure) in
        if arguments.has("leds-off") {
            try Daemon.darken(flags: arguments.settings)
        } else {
            try Daemon.run(flags: arguments.settings)
        }
        return .done
    }

    static let start: Command = Command(.start, summary: "Tell the service to start searching or tracking")
    static let stop: Command = Command(.stop, summary: "Tell the service to stop, keeping its best fix")
    static let silence: Command = Command(.silence, summary: "Silence an alarm for a while. The watch goes on")

    private init(_ request: ControlRequest, summary: String) {
        self.init(
            request.word, summary: summary, details: "Prints the status that follows.\n\n  pinfix \(request.word)",
            settings: ["socket", "format"]
        ) { arguments throws(Failure) in
            let settings = try Settings(arguments, despiteMistakes: Console.warn)
            try Console.print(try ControlClient.ask(request, socket: settings.socket).line(settings.format))
            return .done
        }
    }
}
