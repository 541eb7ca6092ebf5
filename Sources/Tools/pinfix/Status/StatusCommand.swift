import PinfixDaemon
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings

extension Command {
    static let status: Command = Command(
        "status", summary: "Show the service's state, its best fix and the satellites",
        details: """
            Prints a few lines on a terminal, and otherwise one record. If the service is not running, it shows the \
            last position of the journal, and the exit status is 69.

            While anyone watches, the service keeps the receiver open, so that an antenna can be aimed.
            """,
        options: [Option("watch", help: "Keep showing it: a sky plot on a terminal, else a record each second.")],
        settings: ["socket", "format", "output"]
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        var client: ControlClient
        do throws(Failure) {
            client = try ControlClient(arguments.has("watch") ? .watch : .status, socket: settings.socket)
        } catch {
            if error.status == .unavailable, let status = Status(notRunningWith: settings.output) {
                try show(status, in: settings.format)
            }
            throw error
        }
        if arguments.has("watch"), isForPeople(settings.format), Environment["TERM"] != "dumb" {
            try LiveView(client).run()
        } else if arguments.has("watch") {
            while true { try Console.print(try client.next().line(settings.format)) }
        } else {
            try show(try client.next(), in: settings.format)
        }
        return .done
    }
}

private func isForPeople(_ format: RecordFormat) -> Bool { format == .text && Descriptor.standardOutput.isTerminal }

private func show(_ status: Status, in format: RecordFormat) throws(Failure) {
    guard isForPeople(format) else { return try Console.print(status.line(format)) }
    try Console.print(
        status.summary.lines(columns: Descriptor.standardOutput.windowSize.columns).joined(separator: "\n"))
}

extension Status {
    /// Nil if the journal knows no position.
    fileprivate init?(notRunningWith journal: String) {
        guard let last = RestoredState(journal: journal).lastPosition else { return nil }
        self.init(.notRunning, at: KernelClock().wall)
        position = last
        age = last.age(by: KernelClock())
    }
}
