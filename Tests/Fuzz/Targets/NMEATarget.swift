import Geo
import NMEA
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixUBX

/// NMEA, UBX and any mixture of them.
func fuzzNMEA(_ trial: Trial) throws {
    let log = trial.oneIn(4) ? trial.bytes : withRightFrameSums(withRightChecksums(trial.bytes))
    let isLenient = trial.oneIn(2)
    let isSaved = trial.oneIn(2)
    let decode = isSaved ? Decoded.init(saved:isLenient:) : Decoded.init(live:isLenient:)
    let whole = decode([log], isLenient)
    requireEqual(whole, decode(trial.chunks(of: log), isLenient), "chunking changes nothing")
    requireEqual(whole.counts.epochs, whole.epochs.count, "every epoch is counted")
    requireEqual(whole.counts.fixes, whole.fixes.count, "every fix is counted")
    whole.epochs.forEach(requireSane)
    for satellite in whole.satellites {
        require(abs(satellite.elevation?.value ?? 0) <= 90, "elevations are angles", satellite)
        require((0...360).contains(satellite.azimuth?.value ?? 0), "azimuths are angles", satellite)
    }
    if isSaved {
        requireSteadyClock(whole.epochs)
        try replay(log, decoded: whole, isLenient: isLenient, settings: someSettings(trial, near: whole.fixes.first))
    } else {
        let decoder = EpochDecoder(acceptsMissingChecksums: isLenient)
        for burst in trial.chunks(of: log) {
            decoder.feed(burst, onEpoch: requireSane)
            decoder.endBurst(onEpoch: requireSane)
        }
        require(decoder.counts.sentences <= whole.counts.sentences, "pauses add no sentence")
        requireEqual(decoder.counts.bytes, log.count, "every byte is counted")
        listen(to: trial.chunks(of: log), isLenient: isLenient, pauses: trial.oneIn(2), nmeaAlone: whole)
    }
}

/// As a live port does, with both protocols.
private func listen(to chunks: [[UInt8]], isLenient: Bool, pauses: Bool, nmeaAlone: Decoded) {
    let decoder = ReceiverDecoder(acceptsMissingChecksums: isLenient)
    var epochs: [Epoch] = []
    for chunk in chunks {
        decoder.feed(chunk[...]) { epochs.append($0) }
        if pauses { decoder.endBurst { epochs.append($0) } }
    }
    decoder.finish { epochs.append($0) }
    epochs.forEach(requireSane)
    requireEqual(decoder.counts.epochs, epochs.count, "every epoch of either protocol is counted")
    require(!decoder.isInSentence, "nothing is left at the end")
    if !pauses, decoder.counts.ubxFrames == 0 { requireEqual(epochs, nmeaAlone.epochs, "only a frame changes NMEA") }
}

private struct Decoded: Equatable {
    var epochs: [Epoch] = []
    var counts = EpochDecoder.Counts()
    var satellites: [Satellite] = []

    var fixes: [Fix] { epochs.compactMap(\.fix) }

    init(live chunks: [[UInt8]], isLenient: Bool) {
        let decoder = EpochDecoder(acceptsMissingChecksums: isLenient)
        for chunk in chunks { decoder.feed(chunk) { epochs.append($0) } }
        decoder.finish { epochs.append($0) }
        (counts, satellites) = (decoder.counts, decoder.satellites)
    }

    init(saved chunks: [[UInt8]], isLenient: Bool) {
        let decoder = LogDecoder(acceptsMissingChecksums: isLenient)
        for chunk in chunks { decoder.feed(chunk[...]) { epochs.append($0) } }
        decoder.finish { epochs.append($0) }
        (counts, satellites) = (decoder.counts, decoder.satellites)
    }
}

/// Otherwise nearly every mutated sentence would be dropped unread.
private func withRightChecksums(_ log: [UInt8]) -> [UInt8] {
    let digits = Array("0123456789ABCDEF".utf8)
    var mended = log
    var sum: UInt8 = 0
    for (index, byte) in log.enumerated() {
        if byte == UInt8(ascii: "*"), index + 2 < log.count {
            (mended[index + 1], mended[index + 2]) = (digits[Int(sum >> 4)], digits[Int(sum & 15)])
        }
        sum = byte == UInt8(ascii: "$") ? 0 : sum ^ byte
    }
    return mended
}

private func withRightFrameSums(_ log: [UInt8]) -> [UInt8] {
    var mended = log
    var start = 0
    while start + 8 <= log.count {
        let end = start + 6 + Int(log[start + 4]) + Int(log[start + 5]) << 8
        guard log[start] == 0xB5, log[start + 1] == 0x62, end + 2 <= log.count else {
            start += 1
            continue
        }
        mended[end] = 0
        mended[end + 1] = 0
        for byte in log[start + 2..<end] {
            mended[end] &+= byte
            mended[end + 1] &+= mended[end]
        }
        start = end + 2
    }
    return mended
}

private func requireSane(_ epoch: Epoch) {
    require((0..<86_401_000).contains(epoch.time?.millisecondOfDay ?? 0), "a time lies within its day", epoch)
    guard let fix = epoch.fix else { return }
    requireEqual(fix.time, epoch.time, "a fix has its epoch's time")
    require(fix.coordinate.latitude != 0 || fix.coordinate.longitude != 0, "0, 0 is no fix", fix)
    require((0...360).contains(fix.course?.value ?? 0), "a course is an angle", fix)
    let sizes = [fix.hdop, fix.metresPerSecond, fix.receiverAccuracy?.value, fix.altitude.map { abs($0.value) }]
    require(sizes.allSatisfy { (0..<Double.infinity).contains($0 ?? 0) }, "sizes are finite and not negative", fix)
}

private func requireSteadyClock(_ epochs: [Epoch]) {
    var clock = ReplayClock()
    let instants = epochs.indices.map { clock.instant(of: epochs[$0], followedBy: epochs.dropFirst($0 + 1).first) }
    requireEqual(instants, instants.sorted(), "a replay's clock never runs back")
}

private func someSettings(_ trial: Trial, near fix: Fix?) -> LocatorSettings {
    var settings = LocatorSettings()
    settings.mode = trial.pick(Mode.allCases)
    settings.activity = trial.pick(Activity.allCases)
    settings.accuracy = Metres(trial.pick([0, 10]))
    settings.distanceFilter = Metres(trial.pick([0, 10]))
    settings.timeout = .seconds(trial.pick([3, 60]))
    settings.interval = .seconds(trial.pick([10, 300]))
    settings.deferTime = .seconds(trial.pick([0, 5]))
    settings.headingFilter = trial.pick([nil, Degrees(5)])
    settings.regions = fix.map { [Region(name: "start", centre: $0.coordinate, radius: Metres(30))] } ?? []
    return settings
}

private func replay(_ log: [UInt8], decoded: Decoded, isLenient: Bool, settings: LocatorSettings) throws {
    let path = try Scratch.file("log", holding: log)
    let records = replay(path, isLenient: isLenient, settings: settings)
    let places = decoded.fixes.map(\.coordinate)
    for record in records where record.locatesReceiver {
        require(places.contains { $0 == record.coordinate }, "a record's place is one that the log states", record)
    }
    for record in records.prefix(2) + records.dropFirst(2).suffix(3) { try requireRoundTrip(record) }
}

/// The records of `pinfix once` or `pinfix track` on a log.
func replay(_ path: String, isLenient: Bool, settings: LocatorSettings) -> [Record] {
    let loop = EventLoop(clock: StoppedClock())
    let source = LogReplay(path: path, acceptsMissingChecksums: isLenient)
    let replay = Replay(Engine(source: source, clock: loop.clock), settings: settings)
    require((0..<10).contains { _ in !(try! loop.turn(replay)) }, "a replay ends with its log")
    let records = replay.actions.compactMap(\.event).map { Record($0) }
    let outcomes = records.filter { $0.event == "fix" || $0.event == "error" }
    require(settings.mode != .once || outcomes.count == 1, "a search has exactly one outcome", records)
    return records
}

private final class Replay: EventHandler {
    let engine: Engine
    let session: Session

    private(set) var actions: [Session.Action]

    init(_ engine: Engine, settings: LocatorSettings) {
        (self.engine, session) = (engine, engine.addSession(settings))
        actions = engine.send(.start(.command), to: session, at: engine.clock.now)
    }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        engine.watch(with: &poller, at: now)
        return session.status.isRunning
    }

    func advance(to now: Instant, poller: Poller) { actions += engine.advance(to: now, poller: poller).map(\.action) }
}
