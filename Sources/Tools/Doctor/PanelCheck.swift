import Geo
import PinfixBoards
import PinfixChecks
import PinfixControl
import PinfixGPIO
import PinfixLinux
import PinfixLocation

/// Checks that the GPIO lines can be claimed. With `--gpio` it also tries the LEDs, the buzzer and the button.
struct PanelCheck {
    private static let pressLimit: Duration = .seconds(30)
    /// How long the LEDs blink if there is no button to wait for.
    private static let blinkTime: Duration = .seconds(6)
    private static let buzzTime: Duration = .seconds(1)
    /// How long each of several LEDs is shown, in milliseconds.
    private static let turnLength: Int64 = 2000

    let wiring: Wiring

    /// The findings for lines that doctor has tried to claim itself.
    func ownLines(failures: [Failure]) -> [Finding] {
        failures.isEmpty ? [claimed(ending: ".")] : failures.map { Finding(.gpio, $0) }
    }

    /// The finding for lines that the running service has tried to claim.
    func servicesLines(problem: String?) -> Finding {
        guard let problem else { return claimed(ending: ", held by the service.") }
        return Finding(.gpio, .failed(.unavailable), problem)
    }

    private func claimed(ending: String) -> Finding {
        guard !wiring.connections.isEmpty else { return Finding(.gpio, .skipped, "No LED or button is set.") }
        let lines = wiring.connections.map { "\($0.setting) on \($0.line.text)" }
        return Finding(.gpio, .passed, lines.joined(separator: ", ") + ending)
    }

    /// Sounds the buzzer briefly, and blinks the LEDs until the button is pressed or the time is up.
    func exercise(_ panel: Panel, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        let button = panel.connections.first { $0.role == .button }
        let buzzer = panel.connections.first { $0.role == .buzzer }
        let leds = panel.connections.filter { if case .led = $0.role { true } else { false } }
        guard button != nil || buzzer != nil || !leds.isEmpty else { return [Self.nothingToTry] }

        var sentences: [String] = []
        if leds.count == 1 { sentences.append("The LED blinks.") }
        if leds.count > 1 { sentences.append("The LEDs light in turn.") }
        if buzzer != nil { sentences.append("The buzzer sounds for a second.") }
        if button != nil { sentences.append("Press the button within 30 s.") }
        prompt(sentences.joined(separator: " "))

        // Each LED shows its own state, so showing all three states lights every LED.
        let turns: [Indication] =
            leds.count > 1 ? [.searching, .done(missedAccuracy: true), .error(code: .settings)] : [.searching]
        let length = button == nil ? Self.blinkTime : Self.pressLimit
        let start = KernelClock().now
        var isPressed = false
        try WaitingCheck { poller, now in
            let turn = Int((now - start).wholeMilliseconds / Self.turnLength)
            panel.show(turns[turn % turns.count], at: now)
            poller.wake(at: panel.blink(at: now))
            let isBuzzing = now - start < Self.buzzTime
            panel.setBuzzer(isBuzzing)
            if isBuzzing { poller.wake(at: start + Self.buzzTime) }
            panel.watch(with: &poller)
            return !isPressed && now - start < length
        } advance: { now, poller in
            isPressed = panel.advance(to: now, poller: poller) != nil
        }.run()
        panel.show(.idle, at: KernelClock().now)
        panel.setBuzzer(false)

        var findings = leds.map(Self.driven)
        if let buzzer { findings.append(Self.sounded(buzzer)) }
        if let button { findings.append(isPressed ? Self.pressed(button) : Self.notPressed(button)) }
        return findings
    }

    /// The service holds the lines, so doctor cannot see the button. It watches for the change of state that a press
    /// causes.
    func exercise(serviceOn socket: String, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        guard !wiring.connections.isEmpty else { return [Self.nothingToTry] }
        guard let button = wiring.connections.first(where: { $0.role == .button }) else {
            let finding = Finding(
                .led, .skipped, "The service holds the LED.", remedy: "Start a search, which makes the LED blink.",
                run: ["pinfix start"])
            return [finding]
        }
        var client = try ControlClient(.watch, socket: socket)
        var before = try client.next()
        prompt(
            "Press the button within 30 s. The service starts or stops a search, and the LED blinks while it searches.")
        let deadline = KernelClock().now + Self.pressLimit
        while KernelClock().now < deadline {
            let after = try client.next()
            if Self.showsPress(from: before, to: after) { return [Self.pressed(button)] }
            before = after
        }
        return [Self.notPressed(button)]
    }

    /// Whether only a press explains this change. A search also starts by itself when a retry is due, and ends by
    /// itself with a fix or an error.
    static func showsPress(from before: Status, to after: Status) -> Bool {
        let restingStates: [Status.State] = [.idle, .done, .error]
        switch (restingStates.contains(before.state), restingStates.contains(after.state)) {
        case (true, true), (false, false):
            return false
        case (true, false):
            // A status comes each second, so a retry that was this close explains the start.
            guard let wait = before.nextSearch else { return true }
            return wait > .seconds(2)
        case (false, true):
            guard after.state == .done else { return after.state == .idle }
            if case .fix(_, reason: .stopped, _, _)? = after.position?.kind { return true }
            // A search reaches `done` by itself, but a track does not.
            return before.state != .searching
        }
    }

    private static let nothingToTry: Finding = Finding(
        .gpio, .failed(.unavailable), "There is no LED or button to try.",
        remedy: "Set 'board', or name the lines in 'gpio-chip', 'led' and 'button'.")

    private static func driven(_ led: Connection) -> Finding {
        var message = "\(led.line.text) was driven."
        if led.line != .activity {
            message += " If the LED stayed dark, turn it round: its long leg goes towards the supply."
        }
        return Finding(.led, .passed, message)
    }

    private static func sounded(_ buzzer: Connection) -> Finding {
        let advice = "If the buzzer only clicked, it is a passive one, and pinfix needs an active one."
        return Finding(.gpio, .passed, "\(buzzer.line.text) was driven. \(advice)")
    }

    private static func pressed(_ button: Connection) -> Finding {
        Finding(.button, .passed, "A press came on \(button.line.text).")
    }

    private static func notPressed(_ button: Connection) -> Finding {
        let otherEnd = button.activeLow ? "ground" : "3.3 V"
        return Finding(
            .button, .failed(.unavailable), "No press came on \(button.line.text) in 30 s.",
            remedy: "Wire the button between that line and \(otherEnd). "
                + "On a button with four legs, use two that are diagonally opposite.")
    }
}
