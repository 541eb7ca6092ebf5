import Geo
import NMEA
import PinfixLinux
import PinfixUBX

/// A receiver on a serial port, or on a device or a pipe that stands in for one.
///
/// It listens to every candidate until one gives NMEA, and reopens what was unplugged.
package final class SerialReceiver: EpochSource {
    private static let scanPeriod: Duration = .milliseconds(500)
    /// How long the port that last gave NMEA is listened to alone, so that other devices need not be opened at all.
    private static let headStart: Duration = .seconds(3)

    package let isLive: Bool = true
    /// Only standard input has an end.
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
        idlePipe = settings.device.flatMap { IdlePipe(path: $0, port: nil) }
    }

    package var link: Link? { talker?.link }
    package var satellites: [Satellite] { talker?.decoder.satellites ?? [] }

    package var heldPipe: String? { idlePipe?.port?.path }

    package var counts: EpochDecoder.Counts? { talker?.decoder.counts }

    package var diagnosis: Diagnosis? {
        if let talker { return talker.diagnosis }
        return starter?.explain(portDiagnosis) ?? portDiagnosis
    }

    private var portDiagnosis: Diagnosis {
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
            let wasTalking = reader.state.isTalking
            if starter?.isSending == true, settings.startPort == nil { reader.keepSpeed(at: now) }
            let baud = reader.state.baud
            // What other candidates say is nobody's business.
            reader.onTraffic = wasTalking || readers.count == 1 ? onTraffic : nil
            let isPresent =
                reader.advance(to: now, poller: poller, onEpoch: onEpoch)
                && (reader.state.isTalking || !reader.port.isReplaced)
            if reader.state.baud != baud, settings.startPort == nil { starter?.restart(at: now) }
            if !isPresent, reader.port.kind == .standardInput {
                readers.removeAll()
                refusal = .link(reader.port.path, .ended)
                hasEnded = true
            } else if !isPresent {
                // A descriptor left open would push the device to another number when it comes back.
                readers.remove(at: index)
                refusal = .unplugged(reader.port.path)
                wasUnplugged = true
                wasMissing = true
            } else if reader.state.isTalking {
                if !wasTalking { noteAppearance(of: reader.port, at: now) }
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
        if readers.isEmpty { starter = nil }
        starter?.advance(to: now, isTalking: talker != nil, ports: readers.lazy.map { $0.port })
    }

    private func closePorts() {
        if let path = settings.device, !hasEnded {
            idlePipe = idlePipe ?? IdlePipe(path: path, port: readers.first?.port)
        }
        readers.removeAll()
        starter = nil
    }

    private var talker: PortReader? { readers.first { $0.state.isTalking } }

    private var needsScanning: Bool { settings.device == nil ? talker == nil : readers.isEmpty && !hasEnded }

    private func candidates(at now: Instant) -> [String] {
        dismissed = dismissed.filter { finder.plugging(ofBridge: $0.key) == $0.value }
        let paths = finder.candidates.filter { dismissed[$0] == nil }
        guard now < headStartEnds, let known, paths.contains(known.path) else { return paths }
        return [known.path]
    }

    /// A device's node is made when it is plugged in. A pty's is made by a program, which says nothing of the receiver
    /// behind it, unless that happens while pinfix looks on.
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
            // At boot, udev may make its link to the header after the port was opened by its own name.
            if readers.contains(where: { $0.port.path == path || $0.port.target == Files.resolved(path) }) { continue }
            do throws(Diagnosis) {
                if settings.device == nil, finder.isConsole(path) { throw .console(path) }
                let baud = settings.baud ?? known?.baud ?? ReceiverSettings.bauds[0]
                let port =
                    if let held = idlePipe.take()?.port, !held.isReplaced { held } else {
                        try Port(path: path, baud: baud)
                    }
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
        // A known port that cannot be opened must not hide the others.
        if readers.isEmpty, now < headStartEnds, known != nil, settings.device == nil {
            headStartEnds = now
            scan(at: now)
        }
    }
}

/// Keeps a pipe open and empty between searches, or its writer would be killed or held up.
private struct IdlePipe {
    /// A pipe holds 64 KB, which is two seconds of the fastest receiver.
    private static let period: Duration = .seconds(2)

    private(set) var port: Port?
    private(set) var deadline: Instant = .zero
    private let path: String

    /// Nil unless `path` is a pipe.
    init?(path: String, port: Port?) {
        guard Self.isPipe(path) else { return nil }
        self.path = path
        self.port = port
    }

    mutating func advance(to now: Instant) {
        guard deadline <= now else { return }
        deadline = now + Self.period
        if port?.isReplaced != false { port = Self.isPipe(path) ? try? Port(path: path, baud: 0) : nil }
        port?.discardQueued()
    }

    private static func isPipe(_ path: String) -> Bool { path == "-" || (try? Files.status(path))?.kind == .pipe }
}
