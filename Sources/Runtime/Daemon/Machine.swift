import Glibc
import PinfixBoards
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixHooks
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixSettings

/// All that the service takes from the machine that it runs on, apart from the time. Tests replace its parts.
struct Machine {
    var loadConfiguration: @Sendable () throws(Failure) -> Configuration
    /// The thread for work that may wait for the disk: reloading the settings, and checking the files that they name.
    var worker: WorkerThread? = WorkerThread()
    var loadHistory: (_ journal: String) -> History = History.init(endOf:)
    var makeSource: (Configuration) -> any EpochSource = { $0.settings.receiver.makeSource(headerUART: $0.board?.uart) }
    var makeAddressFinder: (Settings) -> AddressFinder = { AddressFinder(for: $0) }
    var makeDisk: (JournalSettings) -> any Disk = { DiskThread($0) }
    var makePanel: (Configuration) -> any FrontPanel = { Panel($0.settings.panel, defaults: $0.board?.panel) }
    var makeServer: (_ path: String) throws(Failure) -> any RequestServer = ControlServer.init
    var launchHook: HookLauncher = SpawnedHook.init
    /// Lets the hooks go on from their places in the journal. It reads the disk, once, before the loop runs.
    var resumeHooks: (Hooks, Configuration) -> Void = { _, _ in }
    /// The sockets on which systemd listens for gpsd's clients.
    var passedSockets: [Descriptor] = []
    /// Writes to the system's log.
    var warn: (String) -> Void = Console.warn
}

extension AddressFinder {
    /// A saved log can wait for the disk, and is read much faster without a second thread.
    convenience init(for settings: Settings) {
        let worker = settings.receiver.replay == nil ? WorkerThread() : nil
        // The card's own indexer says what there is to say about the extracts, and no command could be run there.
        self.init(indexPaths: settings.indexPaths, on: worker, warnsOfMaps: !settings.isOnCard)
    }
}

extension Daemon {
    /// Runs the service until SIGTERM or SIGINT.
    package static func run(flags: [Arguments.Given]) throws(Failure) {
        Heap.shareBetweenThreads()
        let machine = Machine(
            loadConfiguration: { () throws(Failure) in try Configuration(flags: flags) },
            resumeHooks: { $0.resume(journal: $1.journal.path, areSettingsWhole: $1.mistake == nil) },
            passedSockets: Descriptor.passedBySystemd())
        let loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGCHLD, SIGUSR1, SIGHUP])
        let daemon = try Daemon(on: machine, loop: loop)
        daemon.configuration.journal.removeAbandonedDrafts()
        daemon.configuration.journal.mendReadableFile()
        daemon.start()
        try loop.run(daemon)
        try daemon.finish()
    }

    /// Switches the LEDs and the buzzer off, since a crash can leave one on.
    package static func darken(flags: [Arguments.Given]) throws(Failure) {
        let configuration = try Configuration(flags: flags)
        Panel(configuration.settings.panel, defaults: configuration.board?.panel).release()
    }
}
