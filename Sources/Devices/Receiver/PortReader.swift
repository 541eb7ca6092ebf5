import Geo
import NMEA
import PinfixLinux
import PinfixUBX

/// Reads one open port, feeds the decoder and sets the port's speed, as its `PortState` decides.
final class PortReader {
    /// The most reads in one turn of the loop, so that a flood of data leaves time to handle the button.
    private static let readsPerTurn: Int = 16
    /// A pipe or a connection has no speed. It is read as often as a port at this speed.
    private static let nominalBaud: Int = 115_200
    /// Enough of gpsd's first line to include its revision.
    private static let greetingSize: Int = 160

    let port: Port
    private(set) var state: PortState
    /// The first bytes of a connection, which show what kind of server it has.
    private(set) var greeting: [UInt8] = []
    /// If set, it sees the bytes of each read first. Those that it refuses are neither decoded nor shared.
    var admits: ((ArraySlice<UInt8>) -> Bool)?
    private let epochs: EpochReader
    private let standby: Standby
    private var ublox: UBloxSleep
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)

    init(_ port: Port, settings wanted: ReceiverSettings, likelyBaud: Int? = nil, at now: Instant) {
        var settings = wanted
        if port.kind != .terminal { settings.baud = Self.nominalBaud }
        self.port = port
        let isSerialLine = port.kind == .terminal && !port.isACM
        state = PortState(settings: settings, likelyBaud: likelyBaud, isPaced: isSerialLine, at: now)
        epochs = EpochReader(acceptsMissingChecksums: settings.acceptsMissingChecksums, at: now)
        if isSerialLine { epochs.meter.baud = state.baud }
        standby = settings.standby
        ublox = UBloxSleep(mayForce: !port.isACM)
        port.send(standby.wakeCommand)
    }

    var decoder: ReceiverDecoder { epochs.decoder }
    var lastBytes: Instant { epochs.lastBytes }
    var link: Link {
        Link(
            path: port.path, baud: port.kind == .terminal ? state.baud : nil, hasUBX: decoder.counts.ubxMessages > 0,
            load: epochs.meter.load)
    }

    var onTraffic: ((Traffic) -> Void)? {
        get { epochs.onTraffic }
        set {
            epochs.onTraffic = newValue
            state.isPrompt = newValue != nil
        }
    }

    /// For a pipe or a connection, the diagnoses that give advice on wires and speeds are replaced.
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
        defer { epochs.advance(to: now, pass: onEpoch) }
        switch state.plan(at: now, isReadable: poller.isReady(port.descriptor.number)) {
        case .wait: return true
        case .read: break
        case .discardThenRead(let lastRead):
            port.discardQueued()
            epochs.finish(arrival: lastRead, pass: onEpoch)
        }
        let isPresent = read(at: now, onEpoch: onEpoch)
        let actions = state.didRead(decoder.counts, isInSentence: decoder.isInSentence, at: now)
        if actions.endsBurst || !isPresent {
            epochs.endBurst(pass: onEpoch)
            state.didEndBurst(epochs: decoder.counts.epochs)
        }
        if let arrival = actions.finishesEpochFrom { epochs.finish(arrival: arrival, pass: onEpoch) }
        epochs.passRepeats(at: now, to: onEpoch)
        if let baud = actions.newBaud {
            try? port.descriptor.makeRaw(baud: baud)
            if epochs.meter.baud != nil { epochs.meter.baud = baud }
        }
        if actions.wakes { port.send(standby.wakeCommand) }
        if standby == .ublox, state.isTalking { port.send(ublox.question()) }
        if !isPresent { epochs.endInput(pass: onEpoch) }
        return isPresent
    }

    /// Feeds the waiting bytes to the decoder. Returns false if the device has gone.
    private func read(at now: Instant, onEpoch: (Epoch, Instant) -> Void) -> Bool {
        for _ in 0..<Self.readsPerTurn {
            switch port.read(into: &buffer) {
            case .bytes(let count)?:
                if port.kind == .connection { greeting += buffer[..<min(count, Self.greetingSize - greeting.count)] }
                ublox.heard(buffer[..<count])
                if admits?(buffer[..<count]) ?? true { epochs.feed(buffer[..<count], at: now, pass: onEpoch) }
                // A short read has emptied the tty. Another could sleep while the kernel passes on a few more bytes.
                if count < ReadSchedule.batchSize { return true }
            case .wouldBlock?: return true
            case .endOfFile?, nil: return false
            }
        }
        return true
    }
}
