import Geo
import Glibc
import PinfixControl
import PinfixGPIO
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixSettings

@testable import PinfixDaemon
@testable import PinfixEngine

/// A fault put into the fakes, to show that a check can fail.
enum Sabotage {
    case frozenClock, lostOutcome, doubledOutcome, staleAddress, fixFromNowhere, lyingDisk, portStaysOpen, stuckDeadline
    case pacedBacklog, deadBuzzer, deadSiren
}

/// Plays one story on the real daemon and its loop, with fake devices. It checks the promises whenever the loop waits.
final class Stage {
    /// The kinds of record that the story has made, such as `fix`, `fix settled` and `error busy`.
    private(set) var kinds: Set<String> = []
    /// What is on the disk, and what is meant to get there.
    private(set) var journal: [Record] = []

    private let story: Story
    private let sabotage: Sabotage?
    private let clock = FakeClock()
    private let panel = FakePanel()
    private let server = FakeServer()
    private let receiver: FakeReceiver
    private let disk: FakeDisk
    private let hook: FakeHook
    private let loop: EventLoop
    private var daemon: Daemon!
    private var referee = Referee()
    private var settings = Settings()
    private var settingsAreBad = false
    /// When the button was first held.
    private var held = Instant.zero
    private var tagFailureEnd = Instant.zero
    /// Whether `pinfix stop` has come since the service last read its settings.
    private var isStoppedByHand = false
    /// Whether the happening that is being performed asks for silence.
    private var asksForSilence = false
    /// The last time that the hook was given a reason to lag behind the alarm.
    private var hookDisturbed = Instant.zero
    private var foul: Foul?
    private var turnsWithoutSleep = 0
    /// The search under way, and by when it must be over.
    private var search: (attempt: Int, limit: Instant)?

    init(_ story: Story, sabotage: Sabotage? = nil) {
        (self.story, self.sabotage, loop) = (story, sabotage, EventLoop(clock: clock))
        (receiver, disk) = (FakeReceiver(story, sabotage: sabotage), FakeDisk(clock: clock, sabotage: sabotage))
        (settings.locator, settings.searchAtBoot) = (story.settings, story.searchesAtBoot)
        hook = FakeHook(clock: clock)
        if story.hasHook { settings.hooks.commands = [["siren"]] }
        if story.seed % 28 == 0 { settings.hooks.events = [.alarm, .silenced, .cleared] }
    }

    private var machine: Machine {
        // With no worker, the stage's settings are read on the stage's own thread.
        nonisolated(unsafe) let stage = self
        return Machine(
            loadConfiguration: {
                Configuration(stage.settings, mistake: stage.settingsAreBad ? Failure(.settings, "A bad key.") : nil)
            },
            worker: nil,
            loadHistory: { [disk] _ in History(disk.written.compactMap { Event(try! Record(parsing: $0[...])) }) },
            makeSource: { [receiver] _ in receiver },
            makeAddressFinder: { [sabotage] _ in
                AddressFinder(on: nil) { query in
                    Address(
                        match: .house, text: Referee.address(of: sabotage == .staleAddress ? Story.home : query.place))
                }
            },
            makeDisk: { [disk] _ in disk }, makePanel: { [panel] _ in panel }, makeServer: { [server] _ in server },
            launchHook: hook.launch, warn: { _ in })
    }

    private var now: Instant { clock.now }
    private var session: Session { daemon.session }
    private var unwritten: ArraySlice<Record> { journal.dropFirst(disk.written.count) }

    func play() throws(Foul) {
        defer { daemon = nil }
        clock.onWait = { [unowned self] deadline in noteFoul { () throws(Foul) in try check(deadline: deadline) } }
        boot(after: story.opening)
        for (pause, happening) in story.plot {
            try run(until: now + pause)
            perform(happening)
        }
        if story.hasHook {
            perform(.hook(.works))
            try run(until: now + .seconds(80))
        }
        // A search is left to end by itself, however the story has left the world.
        try run(until: now)
        let last = search?.attempt
        while last != nil, search?.attempt == last { try run(until: now + story.beat) }
        // The disk recovers, and gets through what waits for it.
        (disk.works, disk.delay) = (true, .zero)
        while let until = disk.writing?.until { try run(until: max(until, now)) }
        (clock.onWait, clock.limit) = ({ _ in }, now + .seconds(60))
        try? daemon.finish()
        if let foul { throw foul }
        try Foul.unless(referee.activity != .searching, .oneOutcome, "the service ended and left a search open")
        try Foul.unless(journal.count == disk.written.count, .nothingLost, "records still wait at the end")
        try Foul.unless(!receiver.isOpen, .portCloses, "it is open at the end")
        try Foul.unless(!panel.isBuzzing, .alarmIsHeard, "the buzzer is on at the end")
        for line in disk.written { try Referee.checkAddress(of: try! Record(parsing: line[...])) }
    }

    private func boot(after opening: [Happening] = []) {
        daemon = try! Daemon(on: machine, loop: loop)
        daemon.recorder.observer = { [unowned self] event in
            let copies = event.name != .fix ? 1 : sabotage == .lostOutcome ? 0 : sabotage == .doubledOutcome ? 2 : 1
            for _ in 0..<copies {
                noteFoul { () throws(Foul) in try read(Record(event)) }
            }
        }
        for happening in opening { perform(happening) }
        daemon.start()
        isStoppedByHand = false
    }

    private func run(until end: Instant) throws(Foul) {
        clock.limit = end
        repeat {
            let before = now
            _ = try! loop.turn(daemon)
            if let foul { throw foul }
            if now > before { turnsWithoutSleep = 0 }
        } while now < end
    }

    private func perform(_ happening: Happening) {
        turnsWithoutSleep = 0
        defer { asksForSilence = false }
        switch happening {
        case .press, .hold, .silence: asksForSilence = true
        default: break
        }
        switch happening {
        case .sky(let sky): receiver.sky = sky
        case .line(let fault): receiver.diagnosis = fault
        case .noise(let isNoisy): receiver.isNoisy = isNoisy
        case .travel(let speed):
            receiver.move(to: now)
            receiver.metresPerSecond = speed
        case .wildFix: receiver.isWild = true
        case .backlog(let count): receiver.backlog = count
        case .frozen(let isFrozen): receiver.isFrozen = isFrozen
        case .receiverClock(let jump, lasts: true): receiver.clockError += jump
        case .receiverClock(let jump, lasts: false): receiver.clockGlitch = jump
        case .wallClock(let jump): clock.wallError += jump
        case .press: (referee.settingsAreBad, panel.gesture) = (false, .press)
        case .hold: (held, panel.gesture, tagFailureEnd) = (held == .zero ? now : held, .hold, .zero)
        case .start: server.request = .start
        case .stop:
            server.request = .stop
            isStoppedByHand = true
        case .stopSearch: server.request = .stopSearch
        case .silence: server.request = .silence
        case .status: server.request = .status
        case .watch(let isWatched): server.hasWatchers = isWatched
        case .disk(let works): disk.works = works
        case .slowDisk(let delay): disk.delay = delay
        case .stall(let length):
            clock.now = now + length
            hookDisturbed = now
        case .hook(let temper): (hook.temper, hookDisturbed) = (temper, now)
        case .reload(let new, let newPort):
            (settings.locator, referee.settingsAreBad) = (new, false)
            if newPort { settings.receiver.baud = (settings.receiver.baud ?? 0) + 1 }
            // A search may run out its old timeout before it takes up the new one.
            search = search.map { ($0.attempt, max($0.limit, now + new.coldStart + new.timeout)) }
            let places = receiver.places
            reload()
            receiver.places = places
            isStoppedByHand = false
        case .badReload:
            settingsAreBad = true
            reload()
            settingsAreBad = false
        case .crash(let removesRegions):
            if removesRegions { settings.locator.regions = [] }
            panel.release()
            (hook.isSirenOn, hookDisturbed) = (false, now)
            receiver.close(.end(retry: nil), at: now)
            journal.removeLast(unwritten.count)
            let last = journal.last { ["alarm", "cleared", "tracking"].contains($0.event) }
            let keepsAlarm = last?.event == "alarm" && settings.locator.regions.contains { $0.isWatched }
            (disk.writing, disk.lastWriteFailed, referee, search) = (nil, false, Referee(), nil)
            (server.hasWatchers, tagFailureEnd) = (false, .zero)
            referee.owesWordOfAlarm = last?.event == "alarm"
            if referee.owesWordOfAlarm { kinds.insert(keepsAlarm ? "alarm resumed" : "alarm orphaned") }
            boot()
            noteFoul { () throws(Foul) in
                try Foul.unless(referee.hasAlarm == keepsAlarm, .watchRuns, "a restart changed the alarm")
                try Foul.unless(!referee.owesWordOfAlarm, .alarmIsHeard, "the alarm was neither raised nor cleared")
            }
        }
        daemon.advance(to: now, poller: Poller())
    }

    private func reload() {
        var poller = Poller()
        daemon.handle(signal: SIGHUP, at: now)
        daemon.advanceReload(&poller, at: now)
    }

    private func noteFoul(_ body: () throws(Foul) -> Void) {
        do { try body() } catch { foul = foul ?? error }
    }

    private func read(_ record: Record) throws(Foul) {
        let detail = record.text("reason") ?? record.text("code") ?? record.text("trigger")
        let isRetry = referee.activity == .resting && referee.mayRetry && record.event == "fix"
        kinds.insert(isRetry ? "fix retried" : detail.map { record.event + " " + $0 } ?? record.event)
        journal.append(record)
        if record.event == "tag" {
            let isCurrent = receiver.lastGiven[record.coordinate.map(Referee.address) ?? ""].map {
                $0 + .seconds(15) >= held
            }
            try Foul.unless(isCurrent == true, .noOldPlace, "the tag is of a place from before the hold")
        }
        if record.name?.isUrgent == true { hookDisturbed = now }
        if record.event == "warning", record.text("code") != "hook", Status.State(session.status.phase) != .error {
            tagFailureEnd = now + .seconds(15)
        }
        try Foul.unless(record.event != "silenced" || asksForSilence, .alarmIsHeard, "nobody asked for silence")
        if record.event == "alarm", referee.silencedAt != nil { kinds.insert("alarm after silence") }
        try referee.read(record, accuracy: settings.locator.accuracy, places: receiver.places, at: now)
    }

    private func check(deadline: Instant?) throws(Foul) {
        if let deadline, deadline <= now { turnsWithoutSleep += 1 }
        try Foul.unless(turnsWithoutSleep <= 3, .loopSleeps, "the deadline stays in the past")
        for answer in server.answers { try Referee.checkAddress(of: answer) }
        server.answers = []
        try checkSearch()
        // A tag and a hook's warning come after the journal's part of a turn, so the loop turns again at once for them.
        let hasLateRecord = unwritten.last?.event == "tag" || unwritten.last?.text("code") == "hook"
        let turnsAgain = hasLateRecord && deadline.map { $0 <= now } == true
        if !turnsAgain { try checkLED() }
        try checkBuzzer(deadline: deadline)
        try checkSiren()
        if settings.locator.regions.contains(where: { $0.isWatched }), !isStoppedByHand {
            let isRunning = referee.activity == .tracking && !referee.isSignificant && receiver.isOpen
            try Foul.unless(isRunning, .watchRuns, "a region is watched in \(session.status)")
        }
        let isWatched = server.hasWatchers
        let mayBeOpen = isWatched || session.status.wantsReceiver
        try Foul.unless(receiver.isOpen == mayBeOpen, .portCloses, "open is \(receiver.isOpen) in \(session.status)")
        let mayRun = referee.activity != .resting || referee.mayRetry
        try Foul.unless(mayRun || isWatched || !receiver.isOpen, .portCloses, "it is open after the outcome")
        if !mayRun, !isWatched, !turnsAgain, !disk.lastWriteFailed, disk.writing == nil, now >= tagFailureEnd,
            !story.hasHook
        {
            try Foul.unless(deadline == nil, .loopSleeps, "an idle service has a deadline")
        }
    }

    private func checkSearch() throws(Foul) {
        let status = session.status
        let isUnanswered = referee.activity != .resting && !status.isRunning
        try Foul.unless(!isUnanswered, .oneOutcome, "it is over, and the journal does not say so")
        // A track searches until its first fix or loss, and mode `significant` whenever the port is open.
        guard status.phase == .searching || (status.wantsReceiver && referee.isSignificant) else {
            search = nil
            return
        }
        if search?.attempt != session.attempt {
            search = (session.attempt, now + settings.locator.coldStart + settings.locator.timeout)
        }
        try Foul.unless(now <= search?.limit ?? now, .searchEnds, "it outlasted 'cold-start' plus 'timeout'")
    }

    /// An alarm in force either sounds, or is snoozed and will wake the loop when the snooze ends.
    private func checkBuzzer(deadline: Instant?) throws(Foul) {
        let isHeard = panel.isBuzzing && sabotage != .deadBuzzer
        let shouldSound = referee.hasAlarm && referee.silencedAt == nil
        try Foul.unless(isHeard == shouldSound, .alarmIsHeard, "the buzzer is \(isHeard ? "on" : "off")")
        if isHeard, disk.writing != nil { kinds.insert("alarm during a write") }
        guard let silencedAt = referee.silencedAt else { return }
        let end = silencedAt + settings.locator.snooze
        try Foul.unless(now < end, .alarmIsHeard, "the silence has outlasted 'snooze'")
        try Foul.unless((deadline ?? now + .seconds(86_400)) <= end, .alarmIsHeard, "the loop sleeps past the snooze")
    }

    /// However the hook has failed, once it works again its siren comes on within 30 s, or goes off within 75 s.
    private func checkSiren() throws(Foul) {
        let shouldSound = referee.hasAlarm && referee.silencedAt == nil
        guard story.hasHook, hook.temper == .works, now - hookDisturbed > .seconds(shouldSound ? 30 : 75) else {
            return
        }
        let isHeard = hook.isSirenOn && sabotage != .deadSiren
        kinds.insert(isHeard ? "siren on" : "siren off")
        try Foul.unless(isHeard == shouldSound, .hookFollows, "the siren is \(isHeard ? "on" : "off")")
    }

    private func checkLED() throws(Foul) {
        let shown = panel.indication
        try Foul.unless((shown == .alarm) == referee.hasAlarm, .ledAgrees, "it shows \(shown), against the alarm")
        if referee.hasAlarm { return }
        var expected = referee.indication
        if referee.activity == .resting, referee.mayRetry, session.status.isRunning { expected = .searching }
        if now < tagFailureEnd { expected = .error(code: .noSignal) }
        if referee.settingsAreBad { expected = .error(code: .settings) }
        if disk.writing != nil {
            // The LED may lag behind a write, but a search shows at once, and a fix never before it is safe.
            if case .done = shown {
                let isSafe = expected != .searching && !unwritten.contains { $0.event == "fix" }
                try Foul.unless(isSafe, .ledAgrees, "it shows done too early, or too long")
            }
            if unwritten.contains(where: { $0.event == "fix" }) { kinds.insert("fix being written") }
            return
        }
        if disk.lastWriteFailed { expected = .error(code: .journal) }
        try Foul.unless(shown == expected, .ledAgrees, "it shows \(shown), not \(expected)")
        guard !disk.lastWriteFailed, !unwritten.isEmpty else { return }
        let areDeferred = unwritten.allSatisfy { $0.event == "position" || $0.event == "heading" }
        try Foul.unless(areDeferred && session.status.isRunning, .ledAgrees, "it shows what is not on the disk")
    }
}
