import Geo
import NMEA
import PinfixLinux
import PinfixReceiver
import PinfixSimulator

/// A receiver and its port, as a story has them.
final class FakeReceiver: EpochSource {
    var onTraffic: ((Traffic) -> Void)?
    let isLive = true
    let hasEnded = false
    let link: Link? = Link(path: "gps", baud: 9600)
    let startedAt: Instant? = nil
    let satellites: [Satellite] = []
    var diagnosis: Diagnosis?
    var sky = Sky.hidden
    var isNoisy = false
    /// Negative is back along the same line.
    var metresPerSecond = 0.0
    var isWild = false
    var backlog = 0
    var isFrozen = false
    var clockError = Duration.zero
    var clockGlitch = Duration.zero

    private(set) var deadline: Instant?
    /// The places that it has given, while they were current, since it was last opened.
    var places: [Coordinate] = []
    /// When it last gave each place, by the place's address.
    private(set) var lastGiven: [String: Instant] = [:]
    var isOpen: Bool { deadline != nil }

    private let beat: Duration
    private let decoder: EpochDecoder?
    private let sabotage: Sabotage?
    private var dice: Dice
    private var last: (epoch: Epoch, at: Instant)?
    private var metresFromHome = 0.0
    private var lastMoved = Instant.zero

    init(_ story: Story, sabotage: Sabotage?) {
        (beat, dice, self.sabotage) = (story.beat, Dice(seed: ~story.seed), sabotage)
        decoder = story.sendsBytes ? EpochDecoder() : nil
    }

    func time(at now: Instant) -> Instant { sabotage == .frozenClock ? .zero : now }
    func watch(with poller: inout Poller) { poller.wake(at: deadline) }

    func open(at now: Instant) {
        (deadline, places) = (now + beat, [])
        decoder?.reset()
    }

    func close(_ reason: CloseReason, at now: Instant) { if sabotage != .portStaysOpen { deadline = nil } }

    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        guard let due = deadline else { return }
        if due <= now {
            if sabotage != .stuckDeadline { deadline = now + beat }
            guard diagnosis == nil else { return }
            if backlog > 0 { return sendBacklog(at: now) { onEpoch($0, now) } }
            if isFrozen, let last {
                // Its first repeats cannot be told from a receiver that is a little late.
                if now - last.at <= beat * 2, let place = last.epoch.fix?.coordinate { places.append(place) }
                return onEpoch(last.epoch, now)
            }
            transmit(epoch(at: now)) { epoch in
                if let place = epoch.fix?.coordinate, sabotage != .fixFromNowhere { places.append(place) }
                if let place = epoch.fix?.coordinate { lastGiven[Referee.address(of: place)] = now }
                last = (epoch, now)
                onEpoch(epoch, now)
            }
        }
    }

    private func sendBacklog(at now: Instant, to receive: (Epoch) -> Void) {
        // Sabotaged, it trickles out at a receiver's own pace, which nothing could see through.
        let isPaced = sabotage == .pacedBacklog
        for index in 0..<(isPaced ? 1 : backlog) {
            // Nor must two backlogs in a row happen to look like that.
            let since = isPaced ? now.sinceStart : .seconds(index) - now.sinceStart * 100
            let time = Timestamp(unixMilliseconds: 1_780_290_000_000 + since.wholeMilliseconds)
            var fix = Fix(coordinate: Story.elsewhere, time: time)
            (fix.satellitesUsed, fix.hdop) = (12, 0.1)
            receive(Epoch(time: time, fix: fix, satellitesHeard: 12))
        }
        backlog = isPaced ? backlog - 1 : 0
    }

    func move(to now: Instant) {
        metresFromHome += metresPerSecond * (now - lastMoved).inSeconds
        lastMoved = now
    }

    private func epoch(at now: Instant) -> Epoch {
        defer { (isWild, clockGlitch) = (false, .zero) }
        move(to: now)
        let error = clockError + clockGlitch
        let time = Timestamp(unixMilliseconds: 1_780_315_200_000 + (now.sinceStart + error).wholeMilliseconds)
        guard sky != .hidden, sky != .heard else { return Epoch(time: time, satellitesHeard: sky == .hidden ? 0 : 2) }
        let north = metresFromHome + Double(dice.below(200)) / 100 + (isWild ? 5000 : 0)
        var fix = Fix(coordinate: Story.home.moved(by: Metres(north), towards: Degrees(0)), time: time)
        fix.satellitesUsed = sky == .weak ? 3 : 8
        fix.hdop = sky == .unrated ? nil : sky == .rough ? Double(3 + dice.below(12)) : 0.9
        (fix.metresPerSecond, fix.course) = (abs(metresPerSecond), Degrees(metresPerSecond < 0 ? 180 : 0))
        return Epoch(time: time, fix: fix, satellitesHeard: fix.satellitesUsed)
    }

    private func transmit(_ epoch: Epoch, to receive: (Epoch) -> Void) {
        let isHit = isNoisy && dice.oneIn(2)
        guard let decoder else { return isHit ? () : receive(epoch) }
        var bytes = Self.sentences(for: epoch)
        if isHit { bytes[dice.below(bytes.count)] = UInt8(dice.below(256)) }
        decoder.feed(bytes, onEpoch: receive)
        decoder.endBurst(onEpoch: receive)
    }

    private static func sentences(for epoch: Epoch) -> [UInt8] {
        var writer = SentenceWriter()
        writer.begin("GPGGA")
        writer.add(timeOf: epoch.time)
        writer.add(epoch.fix?.coordinate)
        writer.add(epoch.fix == nil ? 0 : 1)
        writer.add(epoch.fix?.satellitesUsed)
        writer.add(epoch.fix?.hdop, decimals: 1)
        writer.skip(6)
        writer.end()
        writer.begin("GPRMC")
        writer.add(timeOf: epoch.time)
        writer.add(letter: epoch.fix == nil ? "V" : "A")
        writer.add(epoch.fix?.coordinate)
        writer.add(epoch.fix?.metresPerSecond.map { $0 * 3600 / 1852 }, decimals: 2)
        writer.add(epoch.fix?.course?.value, decimals: 1)
        writer.add(dateOf: epoch.time)
        writer.skip(2)
        writer.end()
        return writer.bytes
    }
}
