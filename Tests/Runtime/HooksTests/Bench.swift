import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings

@testable import PinfixHooks

func event(_ text: String, second: Int = 0) -> Event {
    var record = try! Record(parsing: "2026-12-25T00:00:00Z " + text)
    record.time = record.time.advanced(by: .seconds(second))
    return Event(record)!
}

func position(_ second: Int) -> Event { event("position lat=47.00000000 lon=9.00000000", second: second) }

/// Runs the real `Hooks` on a fake clock, with processes that end as `behaviour` says.
final class Bench {
    private final class Process: HookProcess {
        var ending: HookEnding?

        init(_ ending: HookEnding?) { self.ending = ending }
        func progress(_ poller: inout Poller) -> HookProgress { ending.map(HookProgress.ended) ?? .running }
        func kill() { ending = .signalled(SIGKILL) }
    }

    /// With nil the hook runs until it is killed.
    var behaviour: (Event) -> HookEnding? = { _ in .success }
    /// Each run, as in "12 alarm a": its second, its event and any region.
    private(set) var runs: [String] = []
    private(set) var warnings: [String] = []
    private(set) var hooks: Hooks!
    private var now = Instant.zero

    init(commands: [String] = ["siren"]) {
        hooks = Hooks(
            for: .service, isLive: true,
            launch: { [unowned self] _, event in
                let words = [String(now.sinceStart.components.seconds), event.name.rawValue, event.alarmRegion]
                runs.append(words.compactMap { $0 }.joined(separator: " "))
                return Process(behaviour(event))
            }, warn: { _ in })
        apply(commands)
    }

    var fault: HookEnding? { hooks.faults.first?.fault.ending }

    func apply(_ commands: [String]) {
        var settings = Settings()
        settings.hooks.commands = commands.map { [$0] }
        hooks.apply(settings, at: now)
    }

    /// Each text is a record without its time, or a word for an alarm's change and the name of its region.
    func send(_ texts: String..., thenWait seconds: Int = 0) {
        for text in texts {
            let words = text.split(separator: " ")
            let isAlarm = Event.Name(rawValue: String(words[0]))?.isUrgent == true
            let line = isAlarm ? "\(words[0]) code=outside region=\"\(words[1])\"" : text
            hooks.enqueue(event(line, second: Int(now.sinceStart.components.seconds)))
        }
        wait(seconds)
    }

    /// Like the service, it wakes only when the hooks ask for that, and makes an event of each warning.
    func wait(_ seconds: Int) {
        let end = now + .seconds(seconds)
        while warnings.count < 100 {
            var poller = Poller()
            hooks.advance(&poller, at: now)
            let new = hooks.takeWarnings()
            warnings += new
            for message in new { hooks.enqueue(Event(.warning(Problem(.hook, message)), at: position(0).time)) }
            guard new.isEmpty else { continue }
            guard let deadline = poller.deadline, deadline <= end else { break }
            now = deadline
        }
        now = end
    }
}
