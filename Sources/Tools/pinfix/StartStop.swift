import PinfixDaemon
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let start: Command = Command(.start, summary: "Tell the service to start searching or tracking")
    static let stop: Command = Command(.stop, summary: "Tell the service to stop, keeping its best fix")

    private init(_ request: ControlRequest, summary: String) {
        self.init(
            request.rawValue, summary: summary, details: "Prints the status that follows.",
            settings: ["socket", "format"]
        ) { arguments throws(Failure) in
            let settings = try Settings(arguments)
            try Console.print(try ControlClient.ask(request, socket: settings.socket).line(settings.format))
            return .done
        }
    }
}
