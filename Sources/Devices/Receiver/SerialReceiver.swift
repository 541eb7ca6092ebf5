import NMEA
import PinfixLinux

/// A receiver on a serial port. It listens to every candidate until one gives NMEA, and reopens what was unplugged.
package final class SerialReceiver: EpochSource {
    private static let scanPeriod: Duration = .milliseconds(500)
    /// How long the port that last gave NMEA is listened to alone, so that other devices need not be opened at all.
    private static let headStart: Duration = .seconds(3)

    package let isLive: Bool = true
    package let hasEnded: Bool = false
    package private(set) var startedAt: Instant?

    private let settings: ReceiverSettings
    private let finder: PortFinder
    private var readers: [PortReader] = []
    /// Why the other candidates are not being listened to.
    private var refusal: Diagnosis = .noCandidates
    /// Nil while closed.
    private var nextScan: Instant?
    /// Where NMEA last came from, which is tried first.
    private var known: Link?
    private var headStartEnds: Instant = .zero
    /// The ports that have shown that they are no receiver, which stay closed until they are replugged.
    private var dismissed: [String: PortFinder.Plugging] = [:]
    private var wasUnplugged: Bool = false
    private var wasMissing: Bool = false
    private var mayBeAsleep: Bool = true
    /// By the wall clock, as the times of files are.
    private var nodeMade: Duration?
    private let created: Duration = Clocks.wall

    package init(settings: ReceiverSettings, finder: PortFinder) {
        self.settings = settings
        self.finder = finder
    }

    package var link: Link? { talker?.link }
    package var satellites: [Satellite] { talker?.decoder.satellites ?? [] }

    package var counts: EpochDecoder.Counts? { talker?.decoder.counts }

    package var diagnosis: Diagnosis? {
        if let talker { return talker.diagnosis }
        let likeliest = readers.reduce(refusal) { best, reader in
            reader.diagnosis.flatMap { $0.rank > best.rank || settings.device != nil ? $0 : nil } ?? best
        }
        guard let path = dismissed.keys.min() else { return likeliest }
        // A dismissed port is blamed only if nothing else is plugged in. A header is silent with nothing on it.
        return switch likeliest {
        case .noCandidates, .console: .noise(path, baud: nil)
        case .silent(let port) where !PortFinder.isUSB(Files.name(of: port)): .noise(path, baud: nil)
        default: likeliest
        }
    }

    package func time(at now: Instant) -> Instant { now }

    package func open(at now: Instant) {
        readers.removeAll()
        headStartEnds = now + Self.headStart
        wasUnplugged = false
        if mayBeAsleep, settings.standby != .none { startedAt = now }
        mayBeAsleep = false
        scan(at: now)
    }

    package func close(_ reason: CloseReason, at now: Instant) {
        switch reason {
        case .nap: break
        case .sleep(let duration): talker?.sendToSleep(for: duration)
        case .end(let retry): talker?.sendToSleep(for: retry)
        }
        mayBeAsleep = reason != .nap
        readers.removeAll()
        nextScan = nil
    }

    package func watch(with poller: inout Poller) {
        for reader in readers { reader.watch(with: &poller) }
        if needsScanning { poller.wake(at: nextScan) }
    }

    package func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        guard let due = nextScan else { return }
        for index in readers.indices.reversed() {
            let reader = readers[index]
            let wasTalking = reader.state.isTalking
            let isPresent = reader.advance(to: now, poller: poller) { epoch, arrival in
                onEpoch(epoch.correctingWeekRollover(), arrival)
            }
            if !isPresent {
                // A descriptor left open would push the device to another number when it comes back.
                readers.remove(at: index)
                refusal = .unplugged(reader.port.path)
                wasUnplugged = true
                wasMissing = true
            } else if reader.state.isTalking {
                if !wasTalking { noteAppearance(of: reader.port.path, at: now) }
                if readers.count > 1 { readers = [reader] }
                known = reader.link
                refusal = .noCandidates
                wasUnplugged = false
                break
            } else if settings.device == nil, reader.state.isNoReceiver, reader.port.path != known?.path,
                let plugging = finder.plugging(ofBridge: reader.port.path)
            {
                dismissed[reader.port.path] = plugging
                readers.remove(at: index)
            }
        }
        if needsScanning, due <= now { scan(at: now) }
    }

    private var talker: PortReader? { readers.first { $0.state.isTalking } }

    private var needsScanning: Bool { settings.device == nil ? talker == nil : readers.isEmpty }

    private func candidates(at now: Instant) -> [String] {
        dismissed = dismissed.filter { finder.plugging(ofBridge: $0.key) == $0.value }
        let paths = finder.candidates.filter { dismissed[$0] == nil }
        guard now < headStartEnds, let known, paths.contains(known.path) else { return paths }
        return [known.path]
    }

    /// A device's node is made when it is plugged in. A pty's is made by a program, which says nothing of the receiver
    /// behind it, unless that happens while pinfix looks on.
    private func noteAppearance(of path: String, at now: Instant) {
        if wasMissing { startedAt = now }
        wasMissing = false
        guard let made = try? Files.status(path).changed, made <= Clocks.wall else { return }
        guard made > created || Files.resolved(path)?.hasPrefix("/dev/pts/") == false, made != nodeMade else { return }
        nodeMade = made
        startedAt = max(startedAt ?? .zero, now + (made - Clocks.wall))
    }

    private func scan(at now: Instant) {
        nextScan = now + Self.scanPeriod
        defer { if readers.isEmpty, refusal.trouble == .noReceiver { wasMissing = true } }
        if !wasUnplugged { refusal = .noCandidates }
        for path in settings.device.map({ [$0] }) ?? candidates(at: now) {
            // At boot, udev may make its link to the header after the port was opened by its own name.
            if readers.contains(where: { $0.port.path == path || $0.port.target == Files.resolved(path) }) { continue }
            do throws(Diagnosis) {
                if settings.device == nil, finder.isConsole(path) { throw .console(path) }
                readers.append(try PortReader(path: path, settings: settings, likelyBaud: known?.baud, at: now))
                if wasUnplugged {
                    refusal = .noCandidates
                    wasUnplugged = false
                }
            } catch {
                if error.rank > refusal.rank { refusal = error }
            }
        }
        // A known port that cannot be opened must not hide the others.
        if readers.isEmpty, now < headStartEnds, known != nil, settings.device == nil {
            headStartEnds = now
            scan(at: now)
        }
    }
}

/// Does for one open port what its `PortState` says: reads it, feeds the decoder, and sets its speed.
private final class PortReader {
    /// A flood must leave the loop time for the button.
    private static let readsPerTurn: Int = 16

    let port: SerialPort
    let decoder: EpochDecoder
    private(set) var state: PortState
    private let standby: Standby
    private var ublox: UBloxSleep
    private var first: FirstEpoch
    private var repeats: RepeatedEpoch = RepeatedEpoch()
    private var lastBytes: Instant = .zero
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)

    init(path: String, settings: ReceiverSettings, likelyBaud: Int?, at now: Instant) throws(Diagnosis) {
        state = PortState(settings: settings, likelyBaud: likelyBaud, at: now)
        port = try SerialPort(path: path, baud: state.baud)
        decoder = EpochDecoder(acceptsMissingChecksums: settings.acceptsMissingChecksums)
        standby = settings.standby
        ublox = UBloxSleep(mayForce: !port.isACM)
        first = FirstEpoch(openedAt: now)
        port.send(standby.wakeCommand)
    }

    var link: Link { Link(path: port.path, baud: state.baud) }
    var diagnosis: Diagnosis? { state.diagnosis(of: port.path) }

    func sendToSleep(for duration: Duration?) { port.send(standby.sleepCommand(for: duration, ublox: ublox)) }

    func watch(with poller: inout Poller) {
        if state.isQuiet { poller.add(port.descriptor.number) }
        poller.wake(at: Instant.earliest(state.deadline, first.deadline))
    }

    /// Passes on each epoch with the time of its arrival. Returns false if the device has gone.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) -> Bool {
        func take(_ epoch: Epoch, arrival: Instant) {
            repeats.note(epoch)
            first.take(epoch, arrival: arrival, pass: onEpoch)
        }
        var isPresent = true
        defer { if let due = first.deadline, due <= now || !isPresent { first.release(to: onEpoch) } }
        switch state.plan(at: now, isReadable: poller.isReady(port.descriptor.number)) {
        case .wait: return true
        case .read: break
        case .discardThenRead(let lastRead):
            port.descriptor.discardQueued()
            decoder.finish { take($0, arrival: lastRead) }
        }
        isPresent = read(at: now) { take($0, arrival: now) }
        let actions = state.didRead(decoder.counts, isInSentence: decoder.isInSentence, at: now)
        if actions.endsBurst || !isPresent { decoder.endBurst { take($0, arrival: lastBytes) } }
        if let arrival = actions.finishesEpochFrom { decoder.finish { take($0, arrival: arrival) } }
        if repeats.isDue(count: decoder.repeats, at: now) {
            // On a line that never pauses, even the first of them is still pending.
            decoder.finish { take($0, arrival: now) }
            if let epoch = repeats.epoch { first.take(epoch, arrival: now, pass: onEpoch) }
        }
        if let baud = actions.newBaud { try? port.descriptor.makeRaw(baud: baud) }
        if actions.wakes { port.send(standby.wakeCommand) }
        if standby == .ublox, state.isTalking { port.send(ublox.question()) }
        return isPresent
    }

    private func read(at now: Instant, onEpoch: (Epoch) -> Void) -> Bool {
        for _ in 0..<Self.readsPerTurn {
            switch try? port.descriptor.read(into: &buffer) {
            case .bytes(let count)?:
                first.heard(buffer[0], at: now)
                ublox.heard(buffer[..<count])
                lastBytes = now
                decoder.feed(buffer[..<count], onEpoch: onEpoch)
                // Reading an empty tty can sleep until the kernel has passed on the next few bytes.
                if count < PortState.batchSize { return true }
            case .wouldBlock?: return true
            case .endOfFile?, nil: return false
            }
        }
        return true
    }
}
