import Geo
import PinfixLocation
import PinfixReceiver
import PinfixSimulator

/// What the receiver can make of the sky.
enum Sky: CaseIterable {
    case hidden, heard, weak, rough, unrated, open
}

/// Something that the world does to the box.
enum Happening {
    case sky(Sky)
    /// Nil mends the line.
    case line(Diagnosis?)
    case noise(Bool)
    case travel(metresPerSecond: Double)
    case wildFix
    /// That many old epochs from another place come in one gulp, before the next.
    case backlog(Int)
    /// The receiver repeats its last epoch.
    case frozen(Bool)
    case receiverClock(jump: Duration, lasts: Bool)
    case wallClock(jump: Duration)
    case press, hold, start, stop, stopSearch, silence, status
    case watch(Bool)
    case disk(works: Bool)
    /// Each write takes this long from now on.
    case slowDisk(Duration)
    /// The process is held up, and sleeps through its deadlines.
    case stall(Duration)
    case reload(LocatorSettings, newPort: Bool)
    case badReload
    case hook(FakeHook.Temper)
    /// The power is cut. With `removesRegions`, the settings are edited before it comes back.
    case crash(removesRegions: Bool)
}

/// A life of the service, drawn from a seed. Its timeouts are short, so that few epochs reach every state.
struct Story {
    static let home = Coordinate(latitude: 47.13927, longitude: 9.5225)!
    /// Where the epochs of a backlog are from.
    static let elsewhere = Coordinate(latitude: 10, longitude: 10)!

    let seed: UInt64
    let settings: LocatorSettings
    let searchesAtBoot: Bool
    /// The time between epochs.
    let beat: Duration
    /// Whether the epochs travel as NMEA through the real decoder.
    let sendsBytes: Bool
    /// Whether a hook switches a siren, beside the buzzer.
    let hasHook: Bool
    let opening: [Happening]
    private(set) var plot: [(after: Duration, happening: Happening)] = []

    init(seed: UInt64) {
        var dice = Dice(seed: seed)
        self.seed = seed
        // Some stories are of a boat that drags its anchor, so that alarms meet everything else that can happen.
        let isAdrift = seed % 7 == 0
        settings = dice.settings(mode: Mode.allCases[Int(seed % 3)], isWatched: isAdrift)
        hasHook = seed % 14 == 0
        searchesAtBoot = !dice.oneIn(8)
        sendsBytes = dice.oneIn(16)
        // A slow story has time for pauses, visits and retries.
        let isSlow = dice.oneIn(4)
        beat = .milliseconds(isSlow ? dice.pick(4000, 20_000, 20_000) : dice.pick(500, 1000, 1000, 2000))
        if isAdrift {
            opening = [.sky(.open), .travel(metresPerSecond: dice.pick(3, 14)), .hook(dice.temper())]
            plot.append((beat * 3 + .seconds(12), .status))
        } else {
            let line = dice.oneIn(4) ? dice.fault() : nil
            opening = [.sky(dice.sky()), .line(line), .backlog(dice.pick(0, 0, 0, 1, 40))]
        }
        for _ in 0..<dice.pick(4, 6, 8, 12) {
            // Whole beats make happenings coincide with epochs and deadlines.
            let offset = Duration.milliseconds(dice.oneIn(2) ? 0 : dice.below(500))
            let happening = isAdrift && dice.oneIn(2) ? dice.happeningAtAnchor() : dice.happening()
            plot.append((beat * dice.pick(0, 0, 1, 2, 4, 7, 12) + offset, happening))
        }
    }
}

/// Seeded choices.
struct Dice {
    private var random: SeededRandom

    init(seed: UInt64) { random = SeededRandom(seed: seed) }

    mutating func below(_ limit: Int) -> Int { Int(random.next() % UInt64(limit)) }
    mutating func oneIn(_ count: Int) -> Bool { below(count) == 0 }
    mutating func pick<Choice>(_ choices: Choice...) -> Choice { choices[below(choices.count)] }

    fileprivate mutating func sky() -> Sky { oneIn(3) ? .open : Sky.allCases[below(Sky.allCases.count)] }

    fileprivate mutating func fault() -> Diagnosis {
        pick(.unplugged("gps"), .unplugged("gps"), .locked("gps"), .silent("gps"), .noise("gps", baud: nil))
    }

    fileprivate mutating func temper() -> FakeHook.Temper { pick(.works, .fails, .asksForLater, .hangs, .isMissing) }

    private mutating func jump() -> Duration { .seconds(pick(1, 3, 3600, 86_400, 619_315_200) * pick(1, -1)) }

    fileprivate mutating func settings(mode: Mode, isWatched: Bool = false) -> LocatorSettings {
        var settings = LocatorSettings()
        settings.mode = mode
        settings.accuracy = Metres(pick(1, 10, 10, 200))
        settings.timeout = .seconds(pick(2, 5, 14, 30))
        settings.coldStart = .seconds(pick(0, 10, 25))
        settings.warmUp = .seconds(pick(0, 0, 0, 4, 60))
        settings.distanceFilter = Metres(pick(0, 10, 10, 50, 50, 300))
        settings.interval = .seconds(pick(1, 10, 60))
        settings.significantDistance = Metres(pick(20, 500))
        settings.activity = pick(.walking, .walking, .other)
        settings.deferTime = .seconds(pick(0, 0, 8))
        settings.deferDistance = Metres(pick(0, 0, 100))
        settings.headingFilter = oneIn(4) ? Degrees(30) : nil
        if isWatched || oneIn(2) { settings.regions = [Region(name: "home", centre: Story.home, radius: Metres(40))] }
        if !settings.regions.isEmpty { settings.regions[0].isWatched = isWatched || oneIn(4) }
        settings.snooze = .seconds(pick(3, 20, 300))
        settings.heartbeat = .seconds(pick(0, 0, 0, 3, 40))
        return settings
    }

    fileprivate mutating func happeningAtAnchor() -> Happening {
        switch below(10) {
        case 0..<2: .press
        case 2..<4: .silence
        case 4: .stopSearch
        case 5: .line(fault())
        case 6: .reload(settings(mode: .once, isWatched: true), newPort: oneIn(3))
        case 7: .hook(temper())
        default: .crash(removesRegions: oneIn(4))
        }
    }

    fileprivate mutating func happening() -> Happening {
        switch below(38) {
        case 0..<6: .sky(sky())
        case 6..<8: .line(fault())
        case 8..<10: .line(nil)
        case 10: .noise(!oneIn(3))
        case 11..<14: .travel(metresPerSecond: pick(0, 1.4, 14, -14))
        case 14: .wildFix
        case 15..<17: .receiverClock(jump: jump(), lasts: oneIn(2))
        case 17: .wallClock(jump: jump())
        case 18..<22: .press
        case 22: .hold
        case 23: .start
        case 24: pick(.stop, .stop, .stopSearch)
        case 25: pick(.status, .silence)
        case 26: .watch(!oneIn(3))
        case 27..<29: .disk(works: oneIn(2))
        case 29: .stall(.seconds(pick(1, 6, 100)))
        case 30: oneIn(3) ? .badReload : .reload(settings(mode: pick(.once, .track, .significant)), newPort: oneIn(3))
        case 31..<33: .slowDisk(.milliseconds(pick(0, 50, 7000, 7000, 40_000)))
        case 33..<35: .backlog(pick(1, 2, 200))
        case 35..<37: .frozen(!oneIn(3))
        default: .crash(removesRegions: false)
        }
    }
}
