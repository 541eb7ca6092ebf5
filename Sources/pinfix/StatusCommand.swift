import Geo
import Journal
import Linux
import Options
import Service
import Settings
import Text

extension Command {
    static let status: Command = Command(
        "status", summary: "Show the service's state, its best fix and the satellites",
        details: """
            Prints one record. If the service is not running, it holds the last position of the journal, and the \
            exit status is 69.

            While anyone watches, the service keeps the receiver open, so that an antenna can be aimed.
            """,
        options: [Option("watch", help: "Keep showing it: a sky plot on a terminal, else a record each second.")],
        settings: ["socket", "format", "output"]
    ) { arguments throws(Failure) in
        let settings: Settings = try Settings(arguments)
        var client: ControlClient
        do throws(Failure) {
            client = try ControlClient(arguments.has("watch") ? .watch : .status, socket: settings.socket)
        } catch {
            if error.status == .unavailable, let status = Status(notRunningWith: settings.output) {
                try Console.print(status.line(settings.format))
            }
            throw error
        }
        repeat { try Console.print(try client.next().line(settings.format)) } while arguments.has("watch")
        return .done
    }
}

extension Status {
    /// Nil if the journal knows no position.
    fileprivate init?(notRunningWith journal: String) {
        guard var position = Recollection(journal: journal).lastPosition else { return nil }
        position.addAge(at: .now, system: .real)
        var record: Record = Record(time: SystemTime.real.wall(), event: "status")
        record["state"] = .word("not-running")
        self.init(record, position: position)
    }
}
