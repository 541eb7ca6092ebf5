import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords

@testable import PinfixDaemon

/// A fault put into the fakes, to show that a check can fail.
enum Sabotage {
    case frozenClock, lostOutcome, doubledOutcome, staleAddress, fixFromNowhere, lyingDisk, portStaysOpen, stuckDeadline
}

/// Plays one story on a real station, turn by turn as the service's loop does, and checks each turn.
final class Stage {
    /// The kinds of record that the story has made, such as `fix`, `fix settled` and `error busy`.
    private(set) var kinds: Set<String> = []
    var journal: [Record] { disk.written + disk.waiting }

    private let story: Story
    private let sabotage: Sabotage?
    private let receiver: FakeReceiver
    private let disk: FakeDisk
    private var station: Station!
    private var referee = Referee()
    private var settings: LocatorSettings
    private var now = Instant(sinceStart: .seconds(20))
    private var wallError = Duration.zero
    private var isWatched = false
    /// The search under way, and by when it must be over.
    private var search: (attempt: Int, limit: Instant)?

    init(_ story: Story, sabotage: Sabotage? = nil) {
        (self.story, self.sabotage, settings) = (story, sabotage, story.settings)
        (receiver, disk) = (FakeReceiver(story, sabotage: sabotage), FakeDisk(sabotage: sabotage))
    }

    func play() throws(Foul) {
        for happening in story.opening { try perform(happening) }
        try boot()
        for (pause, happening) in story.plot {
            try run(until: now + pause)
            try perform(happening)
            try settle()
        }
        // A search is left to end by itself, however the story has left the world.
        let last = search?.attempt
        while last != nil, search?.attempt == last { try run(until: now + story.beat) }
        (disk.works, station.session.isWatched) = (true, false)
        station.send(.shutDown, at: now)
        station.flush(at: now)
        try readJournal()
        try Foul.unless(referee.activity != .searching, .oneOutcome, "the service ended and left a search open")
        try Foul.unless(disk.waiting.isEmpty, .nothingLost, "records still wait at the end")
        try Foul.unless(!receiver.isOpen, .portCloses, "it is open at the end")
    }

    private func boot() throws(Foul) {
        var records = disk.written
        let past = Recollection { records.popLast() }
        let system = SystemTime(
            wall: { [unowned self] in Timestamp(unixMilliseconds: (now.sinceStart + wallError).wholeMilliseconds) },
            isSynchronised: { false }, bootID: "story")
        station = Station(
            settings: settings, source: receiver, addresses: addressBook(), store: disk, past: past, system: system)
        if past.wasTracking, settings.mode != .once {
            station.send(.start(.resume), at: now)
        } else if story.searchesAtBoot {
            station.send(.start(.boot), at: now)
        }
        try settle()
    }

    private func addressBook() -> AddressBook {
        AddressBook { [sabotage] place, _ in
            var address = Address(match: .house)
            address.text = Referee.address(of: sabotage == .staleAddress ? Story.home : place)
            return address
        }
    }

    private func run(until end: Instant) throws(Foul) {
        var turnsWithoutSleep = 0
        repeat {
            let wake = max(now, min(station.deadline(at: now) ?? end, end))
            turnsWithoutSleep = wake == now ? turnsWithoutSleep + 1 : 0
            try Foul.unless(turnsWithoutSleep <= 3, .loopSleeps, "the deadline stays in the past")
            now = wake
            station.advance(to: now, poller: Poller())
            try settle()
        } while now < end || station.deadline(at: now).map({ $0 <= now }) == true
    }

    private func perform(_ happening: Happening) throws(Foul) {
        switch happening {
        case .sky(let sky): receiver.sky = sky
        case .line(let fault): receiver.diagnosis = fault
        case .noise(let isNoisy): receiver.isNoisy = isNoisy
        case .travel(let speed):
            receiver.move(to: now)
            receiver.metresPerSecond = speed
        case .wildFix: receiver.isWild = true
        case .receiverClock(let jump, lasts: true): receiver.clockError += jump
        case .receiverClock(let jump, lasts: false): receiver.clockGlitch = jump
        case .wallClock(let jump): wallError += jump
        case .press:
            referee.settingsAreBad = false
            station.send(.press, at: now)
        case .hold: _ = station.tagLastPosition(at: now)
        case .start: station.send(.start(.command), at: now)
        case .stop: station.send(.stop, at: now)
        case .status: try Referee.checkAddress(of: station.status(at: now).record)
        case .watch(let isWatched): self.isWatched = isWatched
        case .disk(let works): disk.works = works
        case .stall(let length):
            now = now + length
            station.advance(to: now, poller: Poller())
        case .reload(let new, let newPort):
            (settings, referee.settingsAreBad) = (new, false)
            // A search may run out its old timeout before it takes up the new one.
            search = search.map { ($0.attempt, max($0.limit, now + new.coldStart + new.timeout)) }
            let places = receiver.places
            station.apply(new, addresses: addressBook(), source: newPort ? receiver : nil, at: now)
            receiver.places = places
        case .badReload: station.reportBadSettings(Failure(.settings, "A bad key."), at: now)
        case .crash:
            receiver.close(.end(retry: nil), at: now)
            (disk.waiting, disk.lastWriteFailed, referee, search, isWatched) = ([], false, Referee(), nil, false)
            try boot()
        }
    }

    private func settle() throws(Foul) {
        try readJournal()
        station.session.isWatched = isWatched
        station.session.matchSource(at: now)
        station.settle(at: now)
        try checkSearch()
        try checkLED()
        let mayBeOpen = isWatched || station.locator.wantsReceiver
        try Foul.unless(receiver.isOpen == mayBeOpen, .portCloses, "open is \(receiver.isOpen) while \(station.state)")
        let mayRun = referee.activity != .resting || referee.mayRetry
        try Foul.unless(mayRun || isWatched || !receiver.isOpen, .portCloses, "it is open after the outcome")
        if !mayRun, !isWatched, !disk.lastWriteFailed {
            try Foul.unless(station.deadline(at: now) == nil, .loopSleeps, "an idle station has a deadline")
        }
    }

    private func readJournal() throws(Foul) {
        guard !disk.unread.isEmpty else { return }
        for record in disk.unread {
            let detail = record.text("reason") ?? record.text("code") ?? record.text("trigger")
            let isRetry = referee.activity == .resting && referee.mayRetry && record.event == "fix"
            kinds.insert(isRetry ? "fix retried" : detail.map { record.event + " " + $0 } ?? record.event)
            try referee.read(record, accuracy: settings.accuracy, places: receiver.places)
        }
        disk.unread = []
    }

    private func checkSearch() throws(Foul) {
        let locator = station.locator
        let isUnanswered = referee.activity != .resting && !station.isRunning
        try Foul.unless(!isUnanswered, .oneOutcome, "it is over, and the journal does not say so")
        // A track searches until its first fix or loss, and mode `significant` whenever the port is open.
        guard locator.phase == .searching || (locator.wantsReceiver && referee.isSignificant) else {
            search = nil
            return
        }
        if search?.attempt != locator.attempt {
            search = (locator.attempt, now + settings.coldStart + settings.timeout)
        }
        try Foul.unless(now <= search?.limit ?? now, .searchEnds, "it outlasted 'cold-start' plus 'timeout'")
    }

    private func checkLED() throws(Foul) {
        var expected = referee.indication
        if referee.activity == .resting, referee.mayRetry, station.isRunning { expected = .searching }
        if referee.settingsAreBad { expected = .error(code: .settings) }
        if disk.lastWriteFailed { expected = .error(code: .journal) }
        try Foul.unless(station.indication == expected, .ledAgrees, "it shows \(station.indication), not \(expected)")
        guard !disk.lastWriteFailed, !disk.waiting.isEmpty else { return }
        let areDeferred = disk.waiting.allSatisfy { $0.event == "position" || $0.event == "heading" }
        try Foul.unless(areDeferred && station.isRunning, .ledAgrees, "it shows what is not on the disk")
    }
}
