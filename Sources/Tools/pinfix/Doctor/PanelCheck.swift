import Geo
import PinfixBoards
import PinfixDaemon
import PinfixGPIO
import PinfixLinux
import PinfixRecords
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

    /// Blinks the LEDs until the button is pressed.
    func exercise(_ panel: Panel, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        let button = panel.connections.first { $0.role == .button }
        let leds = panel.connections.filter { $0.role != .button && $0.role != .power }
        guard button != nil || !leds.isEmpty else { return [Self.nothingToTry] }
        let seconds = button == nil ? "" : " Press the button within 30 s."
        prompt(
            ((leds.isEmpty ? "" : leds.count == 1 ? "The LED blinks." : "The LEDs light in turn.") + seconds).trimmed)
        let start: Instant = .now
        var waiter = Waiter()
        var now = start
        var isPressed = false
        let turns: [Indication] = [.searching, .done(missedAccuracy: true), .error(code: .settings)]
        while !isPressed, now - start < (button == nil ? .seconds(6) : Self.pressLimit) {
            panel.show(turns[leds.count > 1 ? Int((now - start).wholeMilliseconds / 2000 % 3) : 0], at: now)
            let deadline = Instant.earliest(panel.deadline, now + .milliseconds(250))
            now = try waiter.wait(until: deadline) { $0.add(panel.descriptor) }
            isPressed = panel.advance(to: now, buttonReadable: waiter.poller.isReady(panel.descriptor)) != nil
        }
        return leds.map { Self.led($0) } + (button.map { [Self.button($0, isPressed: isPressed)] } ?? [])
    }

    /// The service has the lines, so a press does what it always does, and shows in the service's state.
    func exercise(serviceOn socket: String, prompt: (String) -> Void) throws(Failure) -> [Finding] {
        guard let button = wiring.connections.first(where: { $0.role == .button }) else {
            guard !wiring.connections.isEmpty else { return [Self.nothingToTry] }
            return [
                Finding(.led, .skipped, "The service has the LED.", remedy: "Make it blink.", run: ["pinfix start"])
            ]
        }
        var client = try ControlClient(.watch, socket: socket)
        var before = try client.next().record
        prompt(
            "Press the button within 30 s. The service starts or stops a search, and the LED blinks while it searches.")
        let deadline: Instant = .now + Self.pressLimit
        while Instant.now < deadline {
            let after = try client.next().record
            if Self.showsPress(from: before, to: after) { return [Self.button(button, isPressed: true)] }
            before = after
        }
        return [Self.button(button, isPressed: false)]
    }

    /// Whether one status follows from another only by a press, and not by a search that ends or is retried.
    static func showsPress(from before: Record, to after: Record) -> Bool {
        let resting: [String?] = ["idle", "done", "error"]
        let old = before.text("state")
        let new = after.text("state")
        guard resting.contains(old) != resting.contains(new) else { return false }
        if resting.contains(old) { return before.number("next_search_s") ?? .infinity > 2 }
        return new == "idle" || new == "done" && (old != "searching" || after.text("reason") == "stopped")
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
