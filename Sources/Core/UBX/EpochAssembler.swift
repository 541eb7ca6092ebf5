import Geo
import NMEA

/// What decides whether an epoch is delivered. It is far cheaper to pass around than the epoch.
struct Outline {
    /// Milliseconds since midnight, or nil with no fix.
    var timeOfFix: Int32?
    /// Whether the time rests on leap seconds that the receiver did not state.
    var isTimeAssumed: Bool = false
    /// Whether a message with a position came, valid or not.
    var hasPosition: Bool = false
    var heard: Int?
}

/// Joins the messages of one instant. A method that returns true has left an epoch in `finished`.
struct EpochAssembler {
    private enum Delivery { case pending, withoutFix, withFix }

    /// Messages whose times of week are this close, in milliseconds, have only been rounded differently.
    private static var rounding: Int { 2 }
    /// A list of satellites can come after a later position.
    private static var oldestSky: Int { 10_000 }

    /// Whether an end-of-epoch message delivers its epoch. If not, the next epoch does.
    var heedsEndOfEpoch: Bool = false
    private(set) var finished: Epoch = Epoch()
    private(set) var outline: Outline = Outline()
    private(set) var sky: Sky = Sky()
    private(set) var clock: Clock = Clock()
    private(set) var messages: Int = 0
    /// Counts the valid positions that came again under the same time.
    private(set) var repeats: Int = 0
    private var solution: Solution = Solution()
    private var timeOfWeek: Int = 0
    private var delivery: Delivery = .withFix
    /// The messages to wait for on a receiver that has been seen to pause in mid-epoch.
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

    /// The line has fallen quiet.
    mutating func endBurst() -> Bool { solution.kinds.containsAll(of: awaited) && finish() }

    /// Delivers what is there without waiting for more. An epoch comes again only if it has gained its fix.
    @inline(never) mutating func finish() -> Bool {
        guard delivery != .withFix else { return false }
        let reading = clock.reading(isNavigating: solution.isValid)
        finished = Epoch(time: reading?.time, satellitesHeard: sky.heard)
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

    /// With no fix the time may be frozen, and only a message that comes round again shows the cycle.
    @inline(never) private mutating func isRepeat(_ message: Message) -> Bool {
        guard solution.isValid, message.kind != .pvt || !clock.differs(fromPVT: message) else { return false }
        switch message.kind {
        case .pvt, .posllh, .sol, .posecef: repeats &+= 1
        case .status, .dop, .velned, .velecef, .timegps, .timeutc, .sat, .svinfo, .eoe: break
        }
        return true
    }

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
