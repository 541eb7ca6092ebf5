import Geo
import PinfixBoards
import PinfixLinux
import PinfixText

/// What the service needs of the LEDs, the button and the receiver's power line. Tests replace it.
package protocol FrontPanel: AnyObject {
    /// What is missing, busy or lost, each with advice.
    var problems: [String] { get }

    /// Showing what is already shown leaves its rhythm alone.
    func show(_ indication: Indication, at now: Instant)
    /// Flickers briefly, then goes back to what was shown.
    func acknowledge(at now: Instant)
    func setReceiverPower(_ isOn: Bool)
    /// Tries the missing lines again: at boot a chip, or the right to use it, can come after the service.
    func retryMissingLines(at now: Instant)
    func watch(with poller: inout Poller)
    func advance(to now: Instant, poller: Poller) -> Gesture?
    /// Puts the LEDs out and frees every line. Some kernels go on driving a freed line at its last level.
    func release()
}

/// The real lines. It never fails: it uses what works and lists the rest.
package final class Panel: FrontPanel {
    private struct Slot {
        let connection: Connection
        var output: (any OutputPin)?
        var isActive: Bool = false
        var problem: String?
    }

    /// A chattering line must not hold up the loop. Edges beyond these wait for the next turn.
    private static let edgesPerTurn: Int = 64
    /// The pauses between retries double up to this, and then end: nothing wakes for a line that never comes.
    private static let longestRetryPause: Duration = .seconds(256)

    private let source: any PinSource
    private let conflicts: [String]
    private var slots: [Slot]
    private var button: (pin: any InputPin, slot: Int, gestures: ButtonGestures)?
    private var shown: (indication: Indication, since: Instant) = (.idle, .zero)
    private var acknowledgedAt: Instant?
    private var nextLightChange: Instant?
    private var receiverIsOn: Bool = false
    private var retry: (at: Instant, pause: Duration)?

    /// Claims the lines. The LEDs and the power line start off. `defaults` is nil where no board is known.
    package convenience init(_ settings: PanelSettings, defaults: PanelDefaults?) {
        self.init(Wiring(settings, defaults: defaults), source: KernelPins(activityLEDs: defaults?.activityLEDs ?? []))
        if hasMissingLines { retry = (KernelClock().now + .seconds(1), .seconds(1)) }
    }

    init(_ wiring: Wiring, source: any PinSource) {
        self.source = source
        conflicts = wiring.conflicts
        slots = wiring.connections.map { Slot(connection: $0) }
        for index in slots.indices { claim(index) }
    }

    deinit { release() }

    package var problems: [String] { conflicts + slots.compactMap { $0.problem } }

    /// Whether `retryMissingLines` has anything to try.
    var hasMissingLines: Bool { slots.contains { $0.problem != nil } }

    /// The lines that are in use.
    package var connections: [Connection] { slots.filter { $0.problem == nil }.map { $0.connection } }

    /// Readable when the button has moved. Retrying, or losing the chip, changes it.
    var descriptor: CInt? { button?.pin.descriptor }

    /// When `advance` must next be called, if the button does not move first.
    var deadline: Instant? { Instant.earliest(nextLightChange, button?.gestures.deadline) }

    package func show(_ indication: Indication, at now: Instant) {
        if indication != shown.indication { shown = (indication, now) }
        updateOutputs(at: now)
    }

    package func acknowledge(at now: Instant) {
        acknowledgedAt = now
        updateOutputs(at: now)
    }

    package func watch(with poller: inout Poller) {
        poller.add(descriptor)
        poller.wake(at: Instant.earliest(deadline, retry?.at))
    }

    package func advance(to now: Instant, poller: Poller) -> Gesture? {
        let gesture = advance(to: now, buttonReadable: poller.isReady(descriptor))
        if let (due, pause) = retry, due <= now {
            retryMissingLines(at: now)
            retry = hasMissingLines && pause < Self.longestRetryPause ? (now + pause * 2, pause * 2) : nil
        }
        return gesture
    }

    func advance(to now: Instant, buttonReadable: Bool) -> Gesture? {
        if let nextLightChange, nextLightChange <= now { updateOutputs(at: now) }
        guard let button, buttonReadable || button.gestures.deadline.map({ $0 <= now }) == true else { return nil }
        do throws(Errno) {
            for _ in 0..<Self.edgesPerTurn {
                guard let edge = try button.pin.nextEdge() else {
                    return self.button?.gestures.advance(to: now) { (try? button.pin.isActive()) ?? false }
                }
                let instant = now + (.zero - edge.age)
                if let gesture = self.button?.gestures.edge(isDown: edge.isActive, at: instant) { return gesture }
            }
        } catch {
            lose(button.slot, to: error)
        }
        return nil
    }

    package func setReceiverPower(_ isOn: Bool) {
        receiverIsOn = isOn
        for index in slots.indices where slots[index].connection.role == .power { drive(index, to: isOn) }
    }

    package func retryMissingLines(at now: Instant) {
        for index in slots.indices where slots[index].problem != nil { claim(index) }
        updateOutputs(at: now)
        setReceiverPower(receiverIsOn)
    }

    package func release() {
        for index in slots.indices where slots[index].connection.role != .power { drive(index, to: false) }
        slots = []
        button = nil
        nextLightChange = nil
    }

    private func claim(_ index: Int) {
        let connection = slots[index].connection
        slots[index] = Slot(connection: connection)
        do throws(Failure) {
            if connection.role == .button {
                let pin = try source.input(for: connection)
                button = (pin, index, ButtonGestures(isDown: (try? pin.isActive()) ?? true))
            } else {
                slots[index].output = try source.output(for: connection)
            }
        } catch {
            note(error.message, for: index)
        }
    }

    private func updateOutputs(at now: Instant) {
        let flicker = acknowledgedAt.flatMap { Acknowledgement.light(at: now, since: $0) }
        let light = flicker ?? shown.indication.light(at: now, since: shown.since)
        let state = flicker == nil ? shown.indication.state : .done
        var isSeen = false
        for index in slots.indices {
            guard case .led(let states) = slots[index].connection.role else { continue }
            let showsState = !states.isDisjoint(with: state)
            drive(index, to: showsState && light.isOn)
            if slots[index].output != nil, showsState || flicker != nil { isSeen = true }
        }
        nextLightChange = isSeen ? light.until : nil
    }

    private func drive(_ index: Int, to isActive: Bool) {
        guard let output = slots[index].output, slots[index].isActive != isActive else { return }
        do throws(Errno) {
            try output.set(isActive)
            slots[index].isActive = isActive
        } catch {
            lose(index, to: error)
        }
    }

    private func lose(_ index: Int, to error: Errno) {
        slots[index].output = nil
        if button?.slot == index { button = nil }
        note("The line stopped working: \(error.reason). Check that its chip is still there.", for: index)
    }

    private func note(_ problem: String, for index: Int) {
        let connection = slots[index].connection
        slots[index].problem = "'\(connection.setting)' (\(connection.line.text.printable)) is not in use. \(problem)"
    }
}

extension Indication {
    fileprivate var state: Connection.States {
        switch self {
        case .idle: []
        case .searching, .copying: .searching
        case .done, .tracking, .safeToPull: .done
        case .alarm, .error: .error
        }
    }
}
