import Geo
import PinfixControl
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixStatusView

extension Command {
    static let status: Command = Command(
        "status", summary: "Show the service's state, its best fix and the satellites",
        details: """
            Prints a few lines on a terminal, and otherwise one record. If the service is not running, it shows the \
            last position of the journal, and the exit status is 69.

            While anyone watches, the service keeps the receiver open, so that an antenna can be aimed.

              pinfix status
              pinfix status --watch
            """,
        options: [
            Option(
                "watch",
                help: "Keep showing the status: with a sky plot on a terminal, and otherwise as a record each second.")
        ],
        settings: ["socket", "format", "units", "journal"], leading: ["watch", "format"]
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        var client: ControlClient
        do throws(Failure) {
            client = try ControlClient(arguments.has("watch") ? .watch : .status, socket: settings.socket)
        } catch {
            if error.status == .unavailable { try showLastPosition(settings) }
            throw error
        }
        if arguments.has("watch"), isForPeople(settings.format), Environment["TERM"] != "dumb" {
            try LiveView(client, units: settings.units).run()
        } else if arguments.has("watch") {
            while true { try Console.print(try client.next().line(settings.format)) }
        } else {
            try show(try client.next(), settings)
        }
        return .done
    }
}

private func showLastPosition(_ settings: Settings) throws(Failure) {
    let status = Status(withoutServiceFrom: settings.output)
    guard status.position != nil else { return }
    try show(status, settings)
}

private func isForPeople(_ format: RecordFormat) -> Bool { format == .text && Descriptor.standardOutput.isTerminal }

private func show(_ status: Status, _ settings: Settings) throws(Failure) {
    guard isForPeople(settings.format) else { return try Console.print(status.line(settings.format)) }
    let summary = Summary(status: status, units: settings.units)
    try Console.print(summary.lines(columns: WindowSize.current.columns).joined(separator: "\n"))
}
