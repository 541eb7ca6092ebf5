import Geo
import Glibc
import PinfixBoards
import PinfixGPIO
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText

/// `pinfix once` and `pinfix track`: one search or track, with its records on standard output.
package final class Foreground {
    /// How long a reader that takes nothing may hold up the end, once that has been asked for.
    private static let patience: Duration = .seconds(2)

    private let settings: Settings
    private let loop: Loop
    /// Only the power line: the LED and the button are the service's.
    private let panel: Panel
    private var progress: ProgressLine?
    private var output: TextBuffer = TextBuffer()
    private var hasPosition: Bool = false
    private var isAskedToEnd: Bool = false
    private var knownWriteFailure: Failure?
    private var station: Station { loop.station }

    package init(_ settings: Settings) throws(Failure) {
        self.settings = settings
        let board = try Board.find(settings.board)
        let journal = settings.outputIsFlag ? settings.makeJournal() : nil
        let station = Station(
            settings: settings.locator, source: settings.makeSource(on: board),
            addresses: AddressBook(indexPaths: settings.indexPaths), store: journal)
        let signals = try Loop.catchSignals(Signals.isIgnored(SIGHUP) ? [] : [SIGHUP])
        loop = Loop(station, hooks: settings.hooks, signals: signals)
        var wiring = PanelSettings()
        wiring.led = .unused
        wiring.button = .unused
        wiring.gpioChip = settings.panel.gpioChip
        wiring.powerLine = settings.panel.powerLine
        wiring.powerActiveLow = settings.panel.powerActiveLow
        panel = Panel(
            station.source.isLive ? wiring : PanelSettings(), defaults: station.source.isLive ? board?.panel : nil)
        progress = Descriptor.standardError.isTerminal && station.source.isLive ? ProgressLine() : nil
        station.onRecord = { [unowned self] record, _ in show(record) }
    }

    /// Runs until the search or the log ends, or a signal comes.
    package func run() throws(Failure) -> ExitStatus {
        for problem in panel.problems { Console.warn(problem) }
        var now: Instant = .now
        station.send(.start(.command), at: now)
        if let diagnosis = station.source.diagnosis, diagnosis.preventsListening { giveUp(diagnosis, at: now) }
        var outputFailure: Failure?
        while station.isRunning {
            panel.setReceiverPower(station.session.wantsPower)
            station.settle(at: now)
            warnOfWriteFailure()
            do throws(Failure) { try drainOutput() } catch {
                outputFailure = error
                station.send(.stop, at: now)
                break
            }
            loop.hooks.advance(to: now)
            progress?.update(at: now) { station.status(at: now) }
            now = loop.wait(until: progress?.deadline)
            station.advance(to: now, poller: loop.poller)
            isAskedToEnd = loop.nextSignal() != nil
            if isAskedToEnd { station.send(.stop, at: now) }
        }
        panel.setReceiverPower(false)
        station.flush(at: now)
        progress?.clear()
        defer { loop.finishHooks(by: nil) }
        if let outputFailure { throw station.writeFailure ?? outputFailure }
        try drainOutput()
        if let failure = station.writeFailure ?? failure { throw failure }
        return hasPosition ? .done : .noFix
    }

    /// A log's own fault outranks any other. Trouble during a track that gave positions is no failure.
    private var failure: Failure? {
        if case .log(let failure)? = station.source.diagnosis, !hasPosition || failure.status != .badData {
            return failure
        }
        if hasPosition { return nil }
        let lacksOnlySky = station.problem == nil || station.problem == .signalLost
        guard settings.locator.mode != .once, lacksOnlySky else { return station.problem?.failure }
        return Failure(.noFix, "The track has no position. Give the antenna open sky, or raise 'track-accuracy'.")
    }

    /// Someone who types a command wants to hear of a missing device now, not at the timeout.
    private func giveUp(_ diagnosis: Diagnosis, at now: Instant) {
        let wasTracking = station.locator.isTracking
        station.send(.trouble(diagnosis.trouble), at: now)
        station.send(.endOfInput, at: now)
        if wasTracking, station.source.isLive { station.fail(because: diagnosis, at: now) }
    }

    private func show(_ record: Record) {
        loop.hooks.enqueue(record)
        if record.locatesReceiver { hasPosition = true }
        let isOutcome = ["fix", "error", "stopped"].contains(record.event)
        if isOutcome || settings.locator.mode != .once { record.append(to: &output, format: settings.format) }
    }

    private func drainOutput() throws(Failure) {
        guard !output.bytes.isEmpty else { return }
        progress?.clear()
        var rest = output.bytes[...]
        // Signals are blocked, so a write that waited for a full pipe could not be interrupted.
        while !rest.isEmpty {
            if Descriptor.standardOutput.wait(for: POLLOUT, timeout: Self.patience) {
                try Console.write(rest.prefix(Int(PIPE_BUF)))
                rest = rest.dropFirst(Int(PIPE_BUF))
            } else if isAskedToEnd || loop.pendingSignal() != nil {
                throw Failure(.inputOutput, "Stopped with records unprinted. Check the program that reads the output.")
            }
        }
        rest = []
        output.removeAll()
    }

    /// A track may run for days, so its user must not learn only at the end that the journal took nothing.
    private func warnOfWriteFailure() {
        guard station.writeFailure != knownWriteFailure, station.locator.isTracking else { return }
        knownWriteFailure = station.writeFailure
        progress?.clear()
        if let failure = knownWriteFailure { Console.warn("\(failure.message) Records wait in memory.") }
    }
}
