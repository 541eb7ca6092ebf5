import Geo
import Glibc
import PinfixBoards
import PinfixGPIO
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings

/// `pinfix run`: one thread and one poll loop that join the station to the panel, the socket and systemd.
package final class Daemon {
    /// How long hooks may hold up the end of the service.
    private static let farewell: Duration = .seconds(2)

    private let flags: [Arguments.Given]
    private var settings: Settings
    private var board: Board?
    private let journal: JournalWriter
    private let loop: Loop
    private var controls: Controls
    private var server: ControlServer?
    private var supervisor: Supervisor
    private var announced: (indication: Indication, writeFailure: Failure?)?
    private var hasNews: Bool = false
    private var station: Station { loop.station }

    /// Only a bad flag or another running service stops it from starting.
    package init(flags: [Arguments.Given]) throws(Failure) {
        let signals = try Loop.catchSignals([SIGUSR1, SIGHUP])
        let now: Instant = .now
        var problem: Failure?
        self.flags = flags
        (settings, board, problem) = try Self.load(flags)
        var socketFailure: Failure?
        do throws(Failure) { server = try ControlServer(path: settings.socket) } catch {
            if error.status == .unavailable { throw error }
            socketFailure = error
        }
        journal = settings.makeJournal()
        let past = Recollection(journal: settings.output)
        let station = Station(
            settings: settings.locator, source: settings.makeSource(on: board),
            addresses: AddressBook(indexPaths: settings.indexPaths), store: journal, past: past)
        loop = Loop(station, hooks: settings.hooks, signals: signals)
        controls = Controls(settings.panel, defaults: board?.panel, at: now)
        supervisor = Supervisor(at: now)

        station.onRecord = { [unowned self] record, report in noteRecord(record, report: report) }
        if let socketFailure { Console.warn(socketFailure.message) }
        if let problem { station.reportBadSettings(problem, at: now) }
        reportMissingLines(at: now)
        if past.wasTracking, settings.locator.mode != .once {
            station.send(.start(.resume), at: now)
        } else if settings.searchAtBoot {
            station.send(.start(.boot), at: now)
        }
    }

    /// Runs until SIGTERM or SIGINT.
    package func run() throws(Failure) {
        supervisor.notifyReady(at: .now)
        repeat { settle(at: .now) } while turn()
        supervisor.notify("STOPPING=1")
        let now: Instant = .now
        station.session.isWatched = false
        station.send(.shutDown, at: now)
        station.flush(at: now)
        controls.panel.setReceiverPower(false)
        controls.panel.release()
        server = nil
        loop.finishHooks(by: now + Self.farewell)
        if let failure = station.writeFailure { throw failure }
    }

    /// Puts the LEDs out. A crash can leave one lit.
    package static func darken(flags: [Arguments.Given]) throws(Failure) {
        let (settings, board, _) = try load(flags)
        Panel(settings.panel, defaults: board?.panel).release()
    }

    private static func load(_ flags: [Arguments.Given]) throws(Failure) -> (Settings, Board?, Failure?) {
        let (settings, problem): (Settings, Failure?) = try Settings.load(flags)
        do throws(Failure) {
            return (settings, try Board.find(settings.board), problem)
        } catch {
            let message = (problem.map { $0.message + "\n" } ?? "") + error.message
            return (settings, try? Board.find("auto"), Failure(.settings, message))
        }
    }

    /// Waits for something to happen and acts on it. Returns false when it is time to end.
    private func turn() -> Bool {
        let deadline = Instant.earliest(
            controls.deadline, Instant.earliest(server?.deadline, supervisor.deadline))
        let now = loop.wait(until: deadline) { poller in
            poller.add(controls.panel.descriptor)
            server?.watch(with: &poller)
        }
        station.advance(to: now, poller: loop.poller)
        switch controls.advance(to: now, poller: loop.poller) {
        case .press?: station.send(.press, at: now)
        case .hold?: if station.tagLastPosition(at: now) { acknowledgeOnceWritten(at: now) }
        case nil: break
        }
        server?.advance(to: now, poller: loop.poller) { answer($0, at: now) }
        while let number = loop.nextSignal() {
            switch number {
            case SIGUSR1: station.send(.press, at: now)
            case SIGHUP: reload(at: now)
            default: return false
            }
        }
        return true
    }

    /// The journal comes first, so that nothing is shown that a power cut could take back.
    private func settle(at now: Instant) {
        station.session.isWatched = server?.hasWatchers ?? false
        station.session.matchSource(at: now)
        controls.panel.setReceiverPower(station.session.wantsPower)
        station.settle(at: now)
        let indication = station.indication
        controls.panel.show(indication, at: now)
        let hasChanged =
            hasNews || announced?.indication != indication || announced?.writeFailure != station.writeFailure
        if hasChanged { announce(indication) }
        loop.hooks.advance(to: now)
        server?.broadcast(at: now, hasChanged: hasChanged) { status(at: now) }
        supervisor.advance(to: now)
    }

    private func announce(_ indication: Indication) {
        if let failure = station.writeFailure, failure != announced?.writeFailure { Console.warn(failure.message) }
        announced = (indication, station.writeFailure)
        hasNews = false
        // Any user can read the status line, so it names no place.
        let state = station.state
        let problem = station.lastingProblem
        supervisor.notify("STATUS=\(state)\(problem.map { ": " + $0.failure.message.printable } ?? "")")
    }

    private func noteRecord(_ record: Record, report: Report?) {
        loop.hooks.enqueue(record)
        if !record.isRoutine { hasNews = true }
        if case .searching? = report { controls.retryNow(at: .now) }
        if record.event == "error" || record.event == "warning", let message = record.text("message") {
            Console.warn(message)
        }
    }

    private func answer(_ request: ControlRequest, at now: Instant) -> Status {
        switch request {
        case .start: station.send(.start(.command), at: now)
        case .stop: station.send(.stop, at: now)
        case .flush: station.flush(at: now)
        case .tagged: passOnNewestTag(at: now)
        case .status, .watch: break
        }
        station.settle(at: now)
        var reply = status(at: now)
        // Every port is silent in the instant that it opens.
        if request == .start, case .silent? = station.source.diagnosis {
            reply.record["waiting"] = nil
            reply.record["waiting_port"] = nil
        }
        return reply
    }

    private func status(at now: Instant) -> Status {
        var status = station.status(at: now)
        status.record["gpio_error"] = .nonEmpty(controls.panel.problems.joined(separator: " "))
        status.record["journal"] = .text(Files.resolved(settings.output) ?? settings.output)
        return status
    }

    private func passOnNewestTag(at now: Instant) {
        guard var reader = try? BackwardReader(settings.output) else { return }
        // A track may have added a few records since.
        for _ in 0..<32 {
            guard let record = try? reader.next(), record.event == "tag" else { continue }
            loop.hooks.enqueue(record)
            return controls.panel.acknowledge(at: now)
        }
    }

    private func acknowledgeOnceWritten(at now: Instant) {
        station.settle(at: now)
        if station.writeFailure == nil { controls.panel.acknowledge(at: now) }
    }

    private func reportMissingLines(at now: Instant) {
        for message in controls.panel.problems {
            station.note("warning", Problem(code: "gpio", Failure(.unavailable, message)), at: now)
        }
    }

    private func reload(at now: Instant) {
        let (new, newBoard): (Settings, Board?)
        do throws(Failure) {
            let problem: Failure?
            (new, newBoard, problem) = try Self.load(flags)
            if let problem { throw problem }
            if new.socket != settings.socket { server = try ControlServer(path: new.socket) }
        } catch {
            return station.reportBadSettings(Failure(.settings, error.message + " The old settings stay."), at: now)
        }
        let keepsSource =
            (new.receiver, new.replay, newBoard?.uart) == (settings.receiver, settings.replay, board?.uart)
        let keepsPanel = (new.panel, newBoard?.panel) == (settings.panel, board?.panel)
        settings = new
        board = newBoard
        hasNews = true
        journal.path = new.output
        journal.format = new.format
        journal.rotateSize = new.rotateSize
        journal.keep = new.keep
        loop.hooks.apply(new.hooks)
        station.apply(
            new.locator, addresses: AddressBook(indexPaths: new.indexPaths),
            source: keepsSource ? nil : new.makeSource(on: newBoard), at: now)
        guard !keepsPanel else { return }
        controls.panel.release()
        controls = Controls(new.panel, defaults: newBoard?.panel, at: now)
        reportMissingLines(at: now)
    }
}
