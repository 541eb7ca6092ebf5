import Geo
import PinfixBoards
import PinfixLinux
import PinfixText

/// The front panel on real GPIO lines. No method throws: the panel uses the lines that work, and lists the others in
/// `problems`.
package final class Panel: FrontPanel {
    /// One line of the wiring, and its present state.
    private struct Slot {
        let connection: Connection
        var output: (any OutputPin)?
        var isActive: Bool = false
        var problem: Failure?
    }

    private struct Button {
        let pin: any InputPin
        /// The button's index in `slots`.
        let slot: Int
        var gestures: ButtonGestures
    }

    /// The most edges that one call of `advance` reads, so that a noisy line cannot hold up the event loop.
    private static let edgesPerTurn: Int = 64
    /// The pause between retries doubles from 1 s up to this length. Then the retries stop, so that a line that never
    /// appears does not wake the process for ever.
    private static let longestRetryPause: Duration = .seconds(256)

    private let source: any PinSource
    private let conflicts: [String]
    private var slots: [Slot]
    private var button: Button?
    private var shown: (indication: Indication, since: Instant) = (.idle, .zero)
    private var acknowledgedAt: Instant?
    private var nextLightChange: Instant?
    private var receiverIsOn: Bool = false
    private var buzzerIsOn: Bool = false
    private var retry: (at: Instant, pause: Duration)?

    /// Claims the lines. Every output starts off. `defaults` is nil where no board is known.
    package convenience init(_ settings: PanelSettings, defaults: PanelDefaults?) {
        let wiring = Wiring(settings, defaults: defaults?.onThisMachine)
        self.init(wiring, source: KernelPins(activityLEDs: defaults?.activityLEDs ?? []))
        if hasMissingLines { retry = (KernelClock().now + .seconds(1), .seconds(1)) }
    }

    init(_ wiring: Wiring, source: any PinSource) {
        self.source = source
        conflicts = wiring.conflicts
        slots = wiring.connections.map { Slot(connection: $0) }
        for index in slots.indices { claim(index) }
    }

    deinit { release() }

    package var problems: [String] { failures.map { $0.message } }

    /// The same as `problems`, with each remedy apart from its cause.
    package var failures: [Failure] { conflicts.map { Failure(.unavailable, $0) } + slots.compactMap { $0.problem } }

    /// Whether `retryMissingLines` has anything to try.
    var hasMissingLines: Bool { slots.contains { $0.problem != nil } }

    /// The lines that are in use.
    package var connections: [Connection] { slots.filter { $0.problem == nil }.map { $0.connection } }

    /// It is readable when the button has moved. Do not keep it: it changes when the line is lost or claimed again.
    var descriptor: CInt? { button?.pin.descriptor }

    /// When `advance` must next be called, if the button does not move first.
    var deadline: Instant? { button?.gestures.deadline }

    package func show(_ indication: Indication, at now: Instant) {
        if indication != shown.indication { shown = (indication, now) }
        updateOutputs(at: now)
    }

    package func acknowledge(at now: Instant) {
        acknowledgedAt = now
        updateOutputs(at: now)
    }

    package func blink(at now: Instant) -> Instant? {
        if let nextLightChange, nextLightChange <= now { updateOutputs(at: now) }
        return nextLightChange
    }

    package func watch(with poller: inout Poller) {
        poller.add(descriptor)
        poller.wake(at: Instant.earliest(deadline, retry?.at))
    }

    package func advance(to now: Instant, poller: Poller) -> Gesture? {
        let gesture = advance(to: now, buttonReadable: poller.isReady(descriptor))
        if let (due, pause) = retry, due <= now {
            retryMissingLines(at: now)
            retry = nil
            if hasMissingLines, pause < Self.longestRetryPause {
                let nextPause = pause * 2
                retry = (now + nextPause, nextPause)
            }
        }
        return gesture
    }

    func advance(to now: Instant, buttonReadable: Bool) -> Gesture? {
        guard let button else { return nil }
        let isGestureDue = button.gestures.deadline.map { $0 <= now } ?? false
        guard buttonReadable || isGestureDue else { return nil }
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

    package func setBuzzer(_ isOn: Bool) {
        buzzerIsOn = isOn
        for index in slots.indices where slots[index].connection.role == .buzzer { drive(index, to: isOn) }
    }

    package func retryMissingLines(at now: Instant) {
        for index in slots.indices where slots[index].problem != nil { claim(index) }
        updateOutputs(at: now)
        setReceiverPower(receiverIsOn)
        setBuzzer(buzzerIsOn)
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
                // If the level cannot be read, assume that the button is down, so that its release is no press.
                let isDown = (try? pin.isActive()) ?? true
                button = Button(pin: pin, slot: index, gestures: ButtonGestures(isDown: isDown))
            } else {
                slots[index].output = try source.output(for: connection)
            }
        } catch {
            note(error, for: index)
        }
    }

    private func updateOutputs(at now: Instant) {
        let flicker = acknowledgedAt.flatMap { Acknowledgement.light(at: now, since: $0) }
        let light = flicker ?? shown.indication.light(at: now, since: shown.since)
        // Where each state has its own LED, the one for `done` shows the flicker.
        let state = flicker == nil ? shown.indication.state : .done
        // The process wakes for the pattern only if a working LED shows it, or must resume it after the flicker.
        var needsWaking = false
        for index in slots.indices {
            guard case .led(let states) = slots[index].connection.role else { continue }
            let showsState = !states.isDisjoint(with: state)
            drive(index, to: showsState && light.isOn)
            if slots[index].output != nil, showsState || flicker != nil { needsWaking = true }
        }
        nextLightChange = needsWaking ? light.until : nil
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
        let failure = Failure(
            .unavailable, "The line stopped working: \(error.reason).", remedy: "Check that its chip is still there.")
        note(failure, for: index)
    }

    private func note(_ failure: Failure, for index: Int) {
        let connection = slots[index].connection
        let cause = "'\(connection.setting)' (\(connection.line.text.printable)) is not in use. \(failure.cause)"
        slots[index].problem = Failure(.unavailable, cause, remedy: failure.remedy)
    }
}

extension Indication {
    /// Which LED shows this indication, where each state has its own.
    fileprivate var state: Connection.States {
        switch self {
        case .idle: []
        case .searching, .copying, .indexing: .searching
        case .done, .tracking, .safeToPull: .done
        case .alarm, .error: .error
        }
    }
}
