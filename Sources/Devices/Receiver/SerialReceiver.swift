import Geo
import PinfixLinux
import PinfixLocation

/// A receiver on a serial port. It listens to every candidate until one gives NMEA, and reopens what was unplugged.
package final class SerialReceiver: EpochSource {
    private static let scanPeriod: Duration = .milliseconds(500)

    package let isLive: Bool = true

    private let settings: ReceiverSettings
    private let finder: PortFinder
    private var listeners: [Listener] = []
    /// Why the other candidates are not being listened to.
    private var refusal: Diagnosis = .noCandidates
    /// Nil while closed.
    private var nextScan: Instant?
    /// Where NMEA last came from, which is tried first.
    private var known: Link?
    private var wasUnplugged: Bool = false

    package init(settings: ReceiverSettings, finder: PortFinder) {
        self.settings = settings
        self.finder = finder
    }

    package var link: Link? { talker?.link }
    package var satellites: [Satellite] { talker?.decoder.satellites ?? [] }

    package var deadline: Instant? {
        listeners.reduce(needsScanning ? nextScan : nil) { Instant.earliest($0, $1.deadline) }
    }

    package var diagnosis: Diagnosis? {
        if let talker { return talker.diagnosis }
        return listeners.reduce(refusal) { best, listener in
            listener.diagnosis.flatMap { $0.rank > best.rank || settings.device != nil ? $0 : nil } ?? best
        }
    }

    package func time(at now: Instant) -> Instant { now }

    package func open(at now: Instant) {
        listeners.removeAll()
        wasUnplugged = false
        scan(at: now)
    }

    package func close(_ rest: Rest, at now: Instant) {
        switch rest {
        case .nap: break
        case .sleep(let duration): talker?.port.send(settings.standby.sleepCommand(for: duration))
        case .end(let retry): talker?.port.send(settings.standby.sleepCommand(for: retry))
        }
        listeners.removeAll()
        nextScan = nil
    }

    package func watch(with poller: inout Poller) {
        for listener in listeners { listener.watch(with: &poller) }
    }

    package func advance(to now: Instant, poller: Poller, deliver: (Locator.Event, Instant) -> Void) {
        guard let due = nextScan else { return }
        for index in listeners.indices.reversed() {
            let listener = listeners[index]
            let isPresent = listener.advance(to: now, poller: poller) { epoch, arrival in
                deliver(.epoch(epoch.correctingWeekRollover(), receivedAt: arrival), now)
            }
            if !isPresent {
                // A descriptor left open would push the device to another number when it comes back.
                listeners.remove(at: index)
                refusal = .unplugged(listener.port.path)
                wasUnplugged = true
            } else if listener.isTalking {
                if listeners.count > 1 { listeners = [listener] }
                known = listener.link
                refusal = .noCandidates
                wasUnplugged = false
                break
            }
        }
        if needsScanning, due <= now { scan(at: now) }
        deliver(.trouble(diagnosis?.trouble), now)
    }

    package var talker: Listener? { listeners.first { $0.isTalking } }

    private var needsScanning: Bool { settings.device == nil ? talker == nil : listeners.isEmpty }

    private func scan(at now: Instant) {
        nextScan = now + Self.scanPeriod
        if !wasUnplugged { refusal = .noCandidates }
        for path in settings.device.map({ [$0] }) ?? finder.candidates {
            if listeners.contains(where: { $0.port.path == path }) { continue }
            do throws(Diagnosis) {
                if settings.device == nil, finder.isConsole(path) { throw .console(path) }
                listeners.append(try Listener(path: path, settings: settings, likelyBaud: known?.baud, at: now))
                if wasUnplugged {
                    refusal = .noCandidates
                    wasUnplugged = false
                }
            } catch {
                if error.rank > refusal.rank { refusal = error }
            }
        }
    }
}
