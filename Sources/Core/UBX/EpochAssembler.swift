import Geo
import NMEA

/// The few facts about an epoch that `Arbiter` needs. Passing these is far cheaper than copying the epoch.
struct Outline {
    /// The time of the fix in milliseconds since midnight, or nil if there is no fix.
    var timeOfFix: Int32?
    /// Whether the time rests on leap seconds that the receiver did not state.
    var isTimeAssumed: Bool = false
    /// Whether a message with a position came, valid or not.
    var hasPosition: Bool = false
    /// How many satellites have a signal.
    var heard: Int?
}

/// Joins the messages of one instant into an epoch. A method that returns true has left an epoch in `finished`.
struct EpochAssembler {
    private enum Delivery { case pending, withoutFix, withFix }

    /// Messages whose times of week differ by at most this many milliseconds belong to one epoch.
    private static var rounding: Int { 2 }
    /// A list of satellites can arrive after a newer position. If it is less than this many milliseconds older, it
    /// updates the sky and does not begin an epoch.
    private static var oldestSky: Int { 10_000 }

    /// Whether NAV-EOE delivers its epoch at once. Otherwise that waits for the burst's end or the next epoch.
    var heedsEndOfEpoch: Bool = false
    private(set) var finished: Epoch = Epoch()
    private(set) var outline: Outline = Outline()
    private(set) var sky: Sky = Sky()
    private(set) var clock: Clock = Clock()
    private(set) var messages: Int = 0
    /// How many valid positions repeated the time of an earlier message of the same kind.
    private(set) var repeats: Int = 0
    private var solution: Solution = Solution()
    private var timeOfWeek: Int = 0
    private var delivery: Delivery = .withFix
    /// The kinds of message that once came after their epoch was delivered. `endBurst` now waits for them.
    private var awaited: MessageKinds = MessageKinds()
    private var timeOfLatestFix: Timestamp?

    var pending: PendingEpoch? {
        guard delivery == .pending else { return nil }
        return PendingEpoch(millisecondOfDay: clock.reading(isNavigating: solution.isValid)?.time.millisecondOfDay)
    }

    @_transparent mutating func take(_ message: Message) -> Bool {
        messages &+= 1
        let kind = message.kind
        let isSky = kind == .sat || kind == .svinfo
        let step = message.timeOfWeek &- timeOfWeek
        let isSameTime = abs(step) <= Self.rounding && !solution.kinds.isEmpty
        if kind == .eoe { return isSameTime && heedsEndOfEpoch && finish() }
        var didFinish = false
        if !isSameTime {
            if isSky, step < 0, step > -Self.oldestSky, solution.isValid {
                sky.read(message)
                return false
            }
            didFinish = begin(at: message.timeOfWeek)
        } else if solution.kinds.contains(kind) {
            if isRepeat(message) { return false }
            didFinish = begin(at: message.timeOfWeek)
        } else if delivery != .pending, !isSky {
            awaited.insert(kind)
        }
        solution.read(message)
        switch kind {
        case .pvt: clock.read(pvt: message)
        case .sol: clock.read(sol: message)
        case .status: clock.read(status: message)
        case .timegps: clock.read(timeGPS: message)
        case .timeutc: clock.read(timeUTC: message)
        case .sat, .svinfo: sky.read(message)
        case .posllh, .posecef, .dop, .velned, .velecef, .eoe: break
        }
        return didFinish
    }

    /// Delivers the pending epoch now that the line is quiet, unless an `awaited` message is missing from it.
    mutating func endBurst() -> Bool { solution.kinds.containsAll(of: awaited) && finish() }

    /// Delivers what is there without waiting for more. An epoch is delivered twice only if it has since gained a fix.
    @inline(never) mutating func finish() -> Bool {
        guard delivery != .withFix else { return false }
        let reading = clock.reading(isNavigating: solution.isValid)
        finished = Epoch(time: reading?.time, satellitesHeard: sky.heard)
        finished.signalStrength = sky.signalStrength
        let isValid = solution.complete(&finished, isTimeUncertain: reading?.isUncertain ?? false, sky: sky)
        let hasFix = isValid && reading?.time != timeOfLatestFix
        if hasFix { timeOfLatestFix = reading?.time } else if isValid { finished.fix = nil }
        outline = Outline(
            timeOfFix: hasFix ? reading?.time.millisecondOfDay : nil, isTimeAssumed: reading?.isAssumed ?? false,
            hasPosition: solution.hasPlace, heard: sky.heard)
        let isNews = delivery == .pending || hasFix
        delivery = isValid ? .withFix : .withoutFix
        return isNews
    }

    /// Judges a message whose kind and time the epoch already has. With a fix, it is a repeat and is ignored. With no
    /// fix the receiver's time may simply be frozen, so the message begins a new epoch.
    @inline(never) private mutating func isRepeat(_ message: Message) -> Bool {
        guard solution.isValid, message.kind != .pvt || !clock.differs(fromPVT: message) else { return false }
        switch message.kind {
        case .pvt, .posllh, .sol, .posecef: repeats &+= 1
        case .status, .dop, .velned, .velecef, .timegps, .timeutc, .sat, .svinfo, .eoe: break
        }
        return true
    }

    /// Delivers the present epoch, and starts one at the time of week `next`.
    @inline(never) private mutating func begin(at next: Int) -> Bool {
        let didFinish = finish()
        awaited.keepOnly(solution.kinds)
        solution = Solution()
        clock.beginEpoch(at: next)
        timeOfWeek = next
        delivery = .pending
        return didFinish
    }
}
