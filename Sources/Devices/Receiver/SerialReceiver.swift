import Geo
import NMEA
import PinfixLinux
import PinfixUBX

/// A receiver on a serial port, or on a device or a pipe that stands in for one.
///
/// It listens to every candidate until one gives NMEA, and reopens what was unplugged.
package final class SerialReceiver: EpochSource {
    /// How often to look for ports while no receiver has been found.
    private static let scanPeriod: Duration = .milliseconds(500)
    /// How long the port that last gave NMEA is listened to alone, so that other devices need not be opened at all.
    private static let headStart: Duration = .seconds(3)

    package let isLive: Bool = true
    /// True once standard input has ended. Every other port is opened again when it goes away.
    package private(set) var hasEnded: Bool = false
    package private(set) var startedAt: Instant?
    package var onTraffic: ((Traffic) -> Void)?

    private let settings: ReceiverSettings
    private let finder: PortFinder
    private var readers: [PortReader] = []
    private var idlePipe: IdlePipe?
    private var starter: ModemStarter?
    /// Why the other candidates are not being listened to.
    private var refusal: Diagnosis = .noCandidates
    /// When to look for ports again. It is nil while the source is closed.
    private var nextScan: Instant?
    /// Where NMEA last came from, which is tried first.
    private var known: Link?
    private var headStartEnds: Instant = .zero
    /// The ports that have shown that they are no receiver, which stay closed until they are replugged.
    private var dismissed: [String: PortFinder.Plugging] = [:]
    /// Whether `refusal` says that the receiver was unplugged. Later scans keep that until a port opens again.
    private var wasUnplugged: Bool = false
    /// Whether the receiver has been absent, so that it must have just started when it next talks.
    private var wasMissing: Bool = false
    /// Whether the receiver may be in standby, so that opening the port starts it.
    private var mayBeAsleep: Bool = true
    /// When the port's device node was made, and when this source was. Both are by the wall clock, like files' times.
    private var nodeMade: Duration?
    private let created: Duration = Clocks.wall

    package init(settings: ReceiverSettings, finder: PortFinder) {
        self.settings = settings
        self.finder = finder
        idlePipe = settings.device.flatMap { IdlePipe(path: $0, port: nil) }
    }

    package var link: Link? { talker?.link }

    package var expectedLink: Link? {
        if let link = link ?? known { return link }
        guard let device = settings.device else { return nil }
        return readers.first?.link ?? Link(path: device, baud: settings.baud)
    }
    package var satellites: [Satellite] { talker?.decoder.satellites ?? [] }

    package var heldPipe: String? { idlePipe?.port?.path }

    package var counts: EpochDecoder.Counts? { talker?.decoder.counts }

    package var diagnosis: Diagnosis? {
        if let talker { return talker.diagnosis }
        return starter?.explain(portDiagnosis) ?? portDiagnosis
    }

    /// The diagnosis of the port that is likeliest to be the receiver.
    private var portDiagnosis: Diagnosis {
        var likeliest = refusal
        for reader in readers {
            guard let diagnosis = reader.diagnosis else { continue }
            if settings.device != nil || diagnosis.rank > likeliest.rank { likeliest = diagnosis }
        }
        guard let path = dismissed.keys.min() else { return likeliest }
        // Report a dismissed port only if nothing else is plugged in. A silent header probably has nothing wired to it.
        return switch likeliest {
        case .noCandidates, .console: .noise(path, baud: nil)
        case .silent(let port) where !PortFinder.isUSB(Files.name(of: port)): .noise(path, baud: nil)
        default: likeliest
        }
    }

    package func time(at now: Instant) -> Instant { now }

    package func open(at now: Instant) {
        closePorts()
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
        closePorts()
        nextScan = nil
    }

    package func watch(with poller: inout Poller) {
        for reader in readers { reader.watch(with: &poller) }
        if needsScanning { poller.wake(at: nextScan) }
        poller.wake(at: Instant.earliest(idlePipe?.deadline, starter?.deadline))
    }

    package func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        idlePipe?.advance(to: now)
        guard let due = nextScan else { return }
        for index in readers.indices.reversed() {
            let reader = readers[index]
            advance(reader, to: now, poller: poller, onEpoch: onEpoch)
            // Once a port talks, the other candidates have been closed.
            if reader === talker { break }
        }
        if needsScanning, due <= now { scan(at: now) }
        if readers.isEmpty { starter = nil }
        starter?.advance(to: now, isTalking: talker != nil, ports: readers.lazy.map { $0.port })
    }

    /// Reads one port. It then keeps only that port if it talks, or closes it if it has gone or is no receiver.
    private func advance(_ reader: PortReader, to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        let wasTalking = reader.state.isTalking
        let baud = reader.state.baud
        let takesStartCommands = settings.startPort == nil
        if takesStartCommands, starter?.isSending == true { reader.keepSpeed(at: now) }
        // While there are several candidates, their bytes are not shared: they may come from any kind of device.
        reader.onTraffic = wasTalking || readers.count == 1 ? onTraffic : nil
        let isPresent = reader.advance(to: now, poller: poller, onEpoch: onEpoch)
        if takesStartCommands, reader.state.baud != baud { starter?.restart(at: now) }

        if !isPresent || (!reader.state.isTalking && reader.port.isReplaced) {
            closeLost(reader)
        } else if reader.state.isTalking {
            if !wasTalking { noteAppearance(of: reader.port, at: now) }
            if readers.count > 1 { readers = [reader] }
            known = reader.link
            refusal = .noCandidates
            wasUnplugged = false
        } else {
            dismissIfNoReceiver(reader)
        }
    }

    /// Closes the port at once. If it stayed open, the device would get another number when it is plugged back in.
    private func closeLost(_ reader: PortReader) {
        readers.removeAll { $0 === reader }
        if reader.port.kind == .standardInput {
            refusal = .link(reader.port.path, .ended)
            hasEnded = true
        } else {
            refusal = .unplugged(reader.port.path)
            wasUnplugged = true
            wasMissing = true
        }
    }

    private func dismissIfNoReceiver(_ reader: PortReader) {
        let path = reader.port.path
        guard settings.device == nil, reader.state.isNoReceiver, path != known?.path else { return }
        guard let plugging = finder.plugging(ofBridge: path) else { return }
        dismissed[path] = plugging
        readers.removeAll { $0 === reader }
    }

    private func closePorts() {
        if let path = settings.device, !hasEnded {
            idlePipe = idlePipe ?? IdlePipe(path: path, port: readers.first?.port)
        }
        readers.removeAll()
        starter = nil
    }

    /// The port that gives NMEA or UBX.
    private var talker: PortReader? { readers.first { $0.state.isTalking } }

    private var needsScanning: Bool { settings.device == nil ? talker == nil : readers.isEmpty && !hasEnded }

    private func candidates(at now: Instant) -> [String] {
        dismissed = dismissed.filter { finder.plugging(ofBridge: $0.key) == $0.value }
        let paths = finder.candidates.filter { dismissed[$0] == nil }
        guard now < headStartEnds, let known, paths.contains(known.path) else { return paths }
        return [known.path]
    }

    /// Updates `startedAt` when a port begins to talk.
    ///
    /// A device's node is made when the device is plugged in, so the node's age is the receiver's. A pty's node is made
    /// by a program, and counts as a start only if that happened while pinfix was running.
    private func noteAppearance(of port: Port, at now: Instant) {
        if wasMissing { startedAt = now }
        wasMissing = false
        let wall = Clocks.wall
        guard !port.isPipe, let made = try? Files.status(port.path).changed, made <= wall else { return }
        guard made > created || !port.target.hasPrefix("/dev/pts/"), made != nodeMade else { return }
        nodeMade = made
        startedAt = max(startedAt ?? .zero, now + (made - wall))
    }

    private func scan(at now: Instant) {
        nextScan = now + Self.scanPeriod
        guard !hasEnded else { return }
        defer { if readers.isEmpty, refusal.trouble == .noReceiver { wasMissing = true } }
        if !wasUnplugged { refusal = .noCandidates }
        for path in settings.device.map({ [$0] }) ?? candidates(at: now) {
            // Compare targets too. At boot, udev may create /dev/serial0 after the same port was opened as ttyS0.
            if readers.contains(where: { $0.port.path == path || $0.port.target == Files.resolved(path) }) { continue }
            do throws(Diagnosis) {
                if settings.device == nil, finder.isConsole(path) { throw .console(path) }
                let baud = settings.baud ?? known?.baud ?? ReceiverSettings.bauds[0]
                let port = try openPort(path, baud: baud)
                port.discardQueued()
                readers.append(PortReader(port, settings: settings, likelyBaud: baud, at: now))
                starter = ModemStarter(settings, at: now)
                if wasUnplugged {
                    refusal = .noCandidates
                    wasUnplugged = false
                }
            } catch {
                if error.rank > refusal.rank { refusal = error }
            }
        }
        // If the port that last gave NMEA cannot be opened, end its head start and try the others at once.
        if readers.isEmpty, now < headStartEnds, known != nil, settings.device == nil {
            headStartEnds = now
            scan(at: now)
        }
    }

    /// Reuses the pipe that was kept open between searches, if there is one.
    private func openPort(_ path: String, baud: Int) throws(Diagnosis) -> Port {
        if let held = idlePipe.take()?.port, !held.isReplaced { return held }
        return try Port(path: path, baud: baud)
    }
}
