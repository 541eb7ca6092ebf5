import Glibc
import PinfixBoards
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings

/// All that the service takes from the machine that it runs on, apart from the time. Tests replace its parts.
struct Machine {
    typealias Loaded = (settings: Settings, board: Board?, problem: Failure?)

    /// A bad flag throws. What is wrong with a file comes back beside usable settings.
    var loadSettings: () throws(Failure) -> Loaded
    var restore: (_ journal: String) -> History = { History(endOf: $0) }
    var makeSource: (ReceiverSettings, Board?) -> any EpochSource = { $0.makeSource(headerUART: $1?.uart) }
    var makeAddresses: (_ indexPaths: [String]) -> AddressCache = { AddressCache(indexPaths: $0) }
    var makeDisk: (JournalSettings) -> any Disk = { DiskThread($0) }
    var findWarnings: (JournalSettings) -> [Problem] = { $0.warnings }
    var makePanel: (PanelSettings, Board?) -> any FrontPanel = { Panel($0, defaults: $1?.panel) }
    var makeServer: (_ path: String) throws(Failure) -> any RequestServer = ControlServer.init
    /// Those that systemd listens on for gpsd's clients.
    var passedSockets: [Descriptor] = []
    var warn: (String) -> Void = Console.warn
}

extension Daemon {
    /// Runs the service until SIGTERM or SIGINT.
    package static func run(flags: [Arguments.Given]) throws(Failure) {
        let machine = Machine(
            loadSettings: { () throws(Failure) in try load(flags) }, passedSockets: Descriptor.passedBySystemd())
        let loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGCHLD, SIGUSR1, SIGHUP])
        let daemon = try Daemon(on: machine, loop: loop)
        daemon.start()
        try loop.run(daemon)
        try daemon.finish()
    }

    /// Puts the LEDs out. A crash can leave one lit.
    package static func darken(flags: [Arguments.Given]) throws(Failure) {
        let (settings, board, _) = try load(flags)
        Panel(settings.panel, defaults: board?.panel).release()
    }

    private static func load(_ flags: [Arguments.Given]) throws(Failure) -> Machine.Loaded {
        let (settings, problem) = try Settings.load(flags)
        do throws(Failure) { return (settings, try Board.find(settings.board), problem) } catch {
            let message = (problem.map { $0.message + "\n" } ?? "") + error.message
            return (settings, try? Board.find("auto"), Failure(.settings, message))
        }
    }
}
