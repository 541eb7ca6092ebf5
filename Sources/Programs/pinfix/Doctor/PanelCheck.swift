import Geo
import PinfixBoards
import PinfixControl
import PinfixGPIO
import PinfixLinux
import PinfixLocation
import PinfixText

/// The GPIO lines, and with a person at the board the LED and the button.
struct PanelCheck {
    static let pressLimit: Duration = .seconds(30)

    let wiring: Wiring

    /// `problems` come from whoever has claimed the lines.
    func lines(problems: [String], areServices: Bool) -> [Finding] {
        guard problems.isEmpty else { return problems.map { Finding(.gpio, Failure(.unavailable, $0)) } }
        guard !wiring.connections.isEmpty else { return [Finding(.gpio, .skipped, "No LED or button is set.")] }
        let list = wiring.connections.map { "\($0.setting) on \($0.line.text)" }.joined(separator: ", ")
        return [Finding(.gpio, .passed, list + (areServices ? ", held by the service." : "."))]
    }

    /// Blinks the LEDs until the button is pressed or the time is up.
    func exercise(_ panel: Panel, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        let button = panel.connections.first { $0.role == .button }
        let leds = panel.connections.filter { $0.role != .button && $0.role != .power }
        guard button != nil || !leds.isEmpty else { return [Self.nothingToTry] }
        let seconds = button == nil ? "" : " Press the button within 30 s."
        prompt(
            ((leds.isEmpty ? "" : leds.count == 1 ? "The LED blinks." : "The LEDs light in turn.") + seconds).trimmed)
        let turns: [Indication] =
            leds.count > 1 ? [.searching, .done(missedAccuracy: true), .error(code: .settings)] : [.searching]
        let length = button == nil ? .seconds(6) : Self.pressLimit
        let start = KernelClock().now
        var isPressed = false
        try WaitingCheck { poller, now in
            panel.show(turns[Int((now - start).wholeMilliseconds / 2000) % turns.count], at: now)
            panel.watch(with: &poller)
            return !isPressed && now - start < length
        } advance: { now, poller in
            isPressed = panel.advance(to: now, poller: poller) != nil
        }.run()
        return leds.map { Self.led($0) } + (button.map { [Self.button($0, isPressed: isPressed)] } ?? [])
    }

    /// The service has the lines, so a press does what it always does, and shows in the service's state.
    func exercise(serviceOn socket: String, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        guard !wiring.connections.isEmpty else { return [Self.nothingToTry] }
        guard let button = wiring.connections.first(where: { $0.role == .button }) else {
            return [
                Finding(.led, .skipped, "The service has the LED.", remedy: "Make it blink.", run: ["pinfix start"])
            ]
        }
        var client = try ControlClient(.watch, socket: socket)
        var before = try client.next()
        prompt(
            "Press the button within 30 s. The service starts or stops a search, and the LED blinks while it searches.")
        let deadline = KernelClock().now + Self.pressLimit
        while KernelClock().now < deadline {
            let after = try client.next()
            if Self.showsPress(from: before, to: after) { return [Self.button(button, isPressed: true)] }
            before = after
        }
        return [Self.button(button, isPressed: false)]
    }

    /// Whether one status follows from another only by a press, and not by a search that ends or is retried.
    static func showsPress(from before: Status, to after: Status) -> Bool {
        let resting: [Status.State] = [.idle, .done, .error]
        guard resting.contains(before.state) != resting.contains(after.state) else { return false }
        if resting.contains(before.state) { return before.nextSearch.map { $0 > .seconds(2) } ?? true }
        guard after.state == .done else { return after.state == .idle }
        if case .fix(_, reason: .stopped, _)? = after.position?.kind { return true }
        return before.state != .searching
    }

    private static let nothingToTry: Finding = Finding(
        .gpio, .failed(.unavailable), "There is no LED or button to try.",
        remedy: "Set 'board', or name the lines in 'gpio-chip', 'led' and 'button'.")

    private static func led(_ led: Connection) -> Finding {
        let wiring = " If it stayed dark, turn it round: its long leg goes towards the supply."
        return Finding(.led, .passed, "\(led.line.text) was driven.\(led.line == .activity ? "" : wiring)")
    }

    private static func button(_ button: Connection, isPressed: Bool) -> Finding {
        guard !isPressed else { return Finding(.button, .passed, "A press came on \(button.line.text).") }
        return Finding(
            .button, .failed(.unavailable), "No press came on \(button.line.text) in 30 s.",
            remedy: "Wire the button between that line and \(button.activeLow ? "ground" : "3.3 V"). "
                + "On a button with four legs, use two that are diagonally opposite.")
    }
}
