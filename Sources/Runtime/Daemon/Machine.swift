import Glibc
import PinfixBoards
import PinfixEngine
import PinfixGPIO
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixReceiver
import PinfixSettings

/// All that the service takes from the machine that it runs on, apart from the time. Tests replace it.
protocol Machine {
    /// A bad flag throws. What is wrong with a file comes back beside usable settings.
    func loadSettings() throws(Failure) -> (settings: Settings, board: Board?, problem: Failure?)
    func restore(from journal: String) -> RestoredState
    func makeSource(_ settings: ReceiverSettings, on board: Board?) -> any EpochSource
    func makeAddresses(indexPaths: [String]) -> AddressCache
    func makeDisk(_ settings: JournalSettings) -> any Disk
    func makePanel(_ settings: PanelSettings, on board: Board?) -> any FrontPanel
    func makeServer(at path: String) throws(Failure) -> any RequestServer
    func warn(_ message: String)
}

struct RealMachine: Machine {
    let flags: [Arguments.Given]

    func loadSettings() throws(Failure) -> (settings: Settings, board: Board?, problem: Failure?) {
        let (settings, problem) = try Settings.load(flags)
        do throws(Failure) { return (settings, try Board.find(settings.board), problem) } catch {
            let message = (problem.map { $0.message + "\n" } ?? "") + error.message
            return (settings, try? Board.find("auto"), Failure(.settings, message))
        }
    }

    func restore(from journal: String) -> RestoredState { RestoredState(journal: journal) }
    func makeSource(_ settings: ReceiverSettings, on board: Board?) -> any EpochSource {
        settings.makeSource(headerUART: board?.uart)
    }
    func makeAddresses(indexPaths: [String]) -> AddressCache { AddressCache(indexPaths: indexPaths) }
    func makeDisk(_ settings: JournalSettings) -> any Disk { DiskThread(settings) }
    func makePanel(_ settings: PanelSettings, on board: Board?) -> any FrontPanel {
        Panel(settings, defaults: board?.panel)
    }
    func makeServer(at path: String) throws(Failure) -> any RequestServer { try ControlServer(path: path) }
    func warn(_ message: String) { Console.warn(message) }
}

extension Daemon {
    /// Runs the service until SIGTERM or SIGINT.
    package static func run(flags: [Arguments.Given]) throws(Failure) {
        let loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGCHLD, SIGUSR1, SIGHUP])
        let daemon = try Daemon(on: RealMachine(flags: flags), loop: loop)
        daemon.start()
        try loop.run(daemon)
        try daemon.finish()
    }

    /// Puts the LEDs out. A crash can leave one lit.
    package static func darken(flags: [Arguments.Given]) throws(Failure) {
        let (settings, board, _) = try RealMachine(flags: flags).loadSettings()
        Panel(settings.panel, defaults: board?.panel).release()
    }
}
