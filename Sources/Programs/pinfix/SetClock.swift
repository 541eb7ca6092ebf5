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
    static let setClock: Command = Command(
        "set-clock", summary: "Step the system's clock once, to the receiver's time",
        details: """
            Waits for a fix whose time holds steady, steps the clock to within about half a second, and says what it \
            did. It leaves a synchronised clock alone. While the service runs, the time comes through the service.

            'sudo pinfix setup --set-clock' makes this happen at each boot.

              pinfix set-clock --dry-run
            """,
        options: [Option("dry-run", letter: "n", help: "Only say how far the clock is out.")],
        settings: receiverSettings + ["timeout", "cold-start"], leading: ["dry-run", "device"]
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        guard settings.receiver.replay == nil else {
            throw Failure(.settings, "A saved log sets no clock.", remedy: "Name the receiver with --device.")
        }
        // At boot, the service needs the port for its first search, so the time comes through the service if it runs.
        let namesDevice = arguments.settings.contains { $0.name == "device" }
        let service = namesDevice ? settings.serviceHoldingPort : settings.runningService
        let source =
            if let service { service } else {
                settings.receiver.makeSource(headerUART: try Board.find(settings.board)?.uart)
            }
        let timeLimit = settings.locator.coldStart + settings.locator.timeout
        let setter = ClockSetter(source: source, timeLimit: timeLimit, waitsForPort: service != nil)
        try Console.print(try setter.run(isDryRun: arguments.has("dry-run")))
        return .done
    }
}
