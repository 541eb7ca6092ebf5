import Geo
import PinfixLinux
import PinfixUBX

/// Does for one open port what its `PortState` says: reads it, feeds the decoder, and sets its speed.
final class PortReader {
    /// A flood must leave the loop time for the button.
    private static let readsPerTurn: Int = 16
    /// What has no speed is read as often as a port at this one.
    private static let nominalBaud: Int = 115_200

    let port: Port
    private(set) var state: PortState
    /// The first bytes of a connection, which show what kind of server it has.
    private(set) var greeting: [UInt8] = []
    private let epochs: EpochReader
    private let standby: Standby
    private var ublox: UBloxSleep
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)

    init(_ port: Port, settings wanted: ReceiverSettings, likelyBaud: Int? = nil, at now: Instant) {
        var settings = wanted
        if port.kind != .terminal { settings.baud = Self.nominalBaud }
        self.port = port
        state = PortState(settings: settings, likelyBaud: likelyBaud, at: now)
        state.isPaced = port.kind == .terminal && !port.isACM
        epochs = EpochReader(acceptsMissingChecksums: settings.acceptsMissingChecksums, at: now)
        standby = settings.standby
        ublox = UBloxSleep(mayForce: !port.isACM)
        port.send(standby.wakeCommand)
    }

    var decoder: ReceiverDecoder { epochs.decoder }
    var lastBytes: Instant { epochs.lastBytes }
    var link: Link { Link(path: port.path, baud: port.kind == .terminal ? state.baud : nil) }

    var onTraffic: ((Traffic) -> Void)? {
        get { epochs.onTraffic }
        set {
            epochs.onTraffic = newValue
            state.isPrompt = newValue != nil
        }
    }

    /// Advice on wires and speeds is only for a serial port.
    var diagnosis: Diagnosis? {
        switch state.diagnosis(of: port.path) {
        case .silent? where port.kind != .terminal: .link(port.path, .nothingSent)
        case .noise? where port.kind != .terminal: .link(port.path, .otherData)
        case let diagnosis: diagnosis
        }
    }

    func keepSpeed(at now: Instant) { state.keepSpeed(at: now) }

    func sendToSleep(for duration: Duration?) { port.send(standby.sleepCommand(for: duration, ublox: ublox)) }

    func watch(with poller: inout Poller) {
        if state.isQuiet { poller.add(port.descriptor.number) }
        poller.wake(at: Instant.earliest(state.deadline, epochs.deadline))
    }

    /// Passes on each epoch with the time of its arrival. Returns false if the device has gone.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) -> Bool {
        var isPresent = true
        defer { epochs.advance(to: now, isLast: !isPresent, pass: onEpoch) }
        switch state.plan(at: now, isReadable: poller.isReady(port.descriptor.number)) {
        case .wait: return true
        case .read: break
        case .discardThenRead(let lastRead):
            port.discardQueued()
            epochs.finish(arrival: lastRead, pass: onEpoch)
        }
        isPresent = read(at: now, onEpoch: onEpoch)
        let actions = state.didRead(decoder.counts, isInSentence: decoder.isInSentence, at: now)
        if actions.endsBurst || !isPresent { epochs.endBurst(pass: onEpoch) }
        if let arrival = actions.finishesEpochFrom { epochs.finish(arrival: arrival, pass: onEpoch) }
        epochs.passRepeats(at: now, to: onEpoch)
        if let baud = actions.newBaud { try? port.descriptor.makeRaw(baud: baud) }
        if actions.wakes { port.send(standby.wakeCommand) }
        if standby == .ublox, state.isTalking { port.send(ublox.question()) }
        return isPresent
    }

    private func read(at now: Instant, onEpoch: (Epoch, Instant) -> Void) -> Bool {
        for _ in 0..<Self.readsPerTurn {
            switch port.read(into: &buffer) {
            case .bytes(let count)?:
                if port.kind == .connection { greeting += buffer[..<min(count, 160 - greeting.count)] }
                ublox.heard(buffer[..<count])
                epochs.feed(buffer[..<count], at: now, pass: onEpoch)
                // Reading an empty tty can sleep until the kernel has passed on the next few bytes.
                if count < PortState.batchSize { return true }
            case .wouldBlock?: return true
            case .endOfFile?, nil: return false
            }
        }
        return true
    }
}
