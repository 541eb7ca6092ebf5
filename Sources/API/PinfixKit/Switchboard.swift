import PinfixLinux
import Synchronization

/// What one caller wants of the receiver.
struct Request: Sendable {
    /// One search, and not a track.
    let isSearch: Bool
    let wants: @Sendable (GPS.Event) -> Bool
}

/// Joins callers to the one thread that reads a source. The thread lives only as long as it has callers.
final class Switchboard: Sendable {
    typealias Caller = (request: Request, mailbox: Mailbox)

    private struct State {
        var joining: [Caller] = []
        /// Nil while there is no thread.
        var bell: Bell?
    }

    private let state: Mutex<State> = Mutex(State())
    private let source: GPS.Source
    private let configuration: GPS.Configuration

    init(source: GPS.Source, configuration: GPS.Configuration) {
        self.source = source
        self.configuration = configuration
    }

    func subscribe(_ request: Request) throws -> Mailbox {
        try state.withLock { state in
            let bell = try state.bell ?? start()
            let mailbox = Mailbox(bell: bell, isLive: source.isLive)
            state.bell = bell
            state.joining.append((request, mailbox))
            bell.ring()
            return mailbox
        }
    }

    private func start() throws(GPSError) -> Bell {
        do throws(Errno) {
            let bell = try Bell()
            try startThread { self.serve(bell: bell) }
            return bell
        } catch {
            throw GPSError(error)
        }
    }

    private func serve(bell: Bell) {
        let pump = Pump(source: source, configuration: configuration, bell: bell)
        while let callers = takeCallers(isIdle: pump.isIdle) { pump.turn(admitting: callers) }
    }

    /// Nil ends the thread. Its port is closed by then, so the next thread never finds it busy.
    private func takeCallers(isIdle: Bool) -> [Caller]? {
        state.withLock { state in
            let callers = state.joining
            state.joining = []
            guard isIdle, callers.isEmpty else { return callers }
            state.bell = nil
            return nil
        }
    }
}
