import Geo

/// Mode `significant`: one search each `interval`, and a position only after a long move.
struct SignificantChanges {
    private static let longestBackOff: Duration = .seconds(3600)
    /// A search for a heartbeat begins this much sooner than the length of the last one asks for.
    private static let heartbeatSlack: Duration = .seconds(2)

    private var phase: Locator.Phase = .searching
    /// Nil while a search runs.
    private var nextWake: Instant?
    private var search: Search?
    /// The wait after the last search, if that failed.
    private var backOff: Duration?
    private var spacing: DistanceFilter = DistanceFilter()
    private var visits: VisitDetector = VisitDetector()
    private var previous: Sample?
    /// When the last position that was written came.
    private var lastWritten: Instant?

    init(at now: Instant, settings: LocatorSettings) { search = Search(at: now, settings: settings) }

    private var deadline: Instant? { search?.timer.deadline ?? nextWake }

    var status: Locator.Status {
        Locator.Status(
            phase: phase, isTracking: true, wantsReceiver: search != nil, nextWake: nextWake, deadline: deadline)
    }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger): context.report(.tracking(trigger, .significant))
        case .epoch(let epoch, let position, _):
            let reason = search?.take(epoch, position: position, context)
            if reason != nil { endSearch(&context) }
        case .tick:
            guard let deadline, context.now >= deadline else { return }
            if search != nil { endSearch(&context) } else { handle(.wake, &context) }
        case .wake:
            search = Search(at: context.now, settings: context.settings)
            nextWake = nil
        case .finish:
            if let best = search?.result(context) { follow(best, &context) }
            context.report(visits.finish())
        }
    }

    private mutating func endSearch(_ context: inout Context) {
        guard let ended = search else { return }
        search = nil
        let interval = max(context.settings.interval, .seconds(1))
        if let best = ended.result(context) {
            backOff = nil
            let onTheBeat = ended.timer.started + interval
            nextWake = onTheBeat > context.now ? onTheBeat : context.now + interval
            let lead = context.now - ended.timer.started + Self.heartbeatSlack
            // A second search that close behind this one would only cost power.
            if let due = heartbeatSearch(lead: lead, context), due <= context.now + lead { spacing = DistanceFilter() }
            follow(best, &context)
            let heartbeat = heartbeatSearch(lead: lead, context).map { max($0, context.now + .seconds(1)) }
            nextWake = Instant.earliest(nextWake, heartbeat)
        } else {
            let wait = max(interval, min((backOff ?? interval) * 2, Self.longestBackOff))
            backOff = wait
            let heartbeat = context.settings.heartbeat
            nextWake = context.now + (heartbeat > .zero ? min(wait, heartbeat) : wait)
            if phase != .lost {
                context.report(.lost(trouble: context.health.trouble, refusal: context.health.refusal))
            }
            phase = .lost
        }
    }

    /// When a search that takes `lead` must begin, to give the next heartbeat.
    private func heartbeatSearch(lead: Duration, _ context: Context) -> Instant? {
        context.settings.heartbeat > .zero ? lastWritten.map { $0 + (context.settings.heartbeat - lead) } : nil
    }

    private mutating func follow(_ position: Position, _ context: inout Context) {
        context.latest = position
        if phase == .lost { context.report(.found(context.named(position))) }
        phase = .tracking
        let sample = Sample(position, after: previous)
        previous = sample
        context.report(visits.take(sample))
        context.reportCrossings(at: position)
        // A rough fix proves a move only when the move is longer than its error too.
        let doubt = position.isWithin(context.settings.trackAccuracy) ? Metres(0) : position.assumedAccuracy
        guard spacing.admits(sample.place, movedBy: context.settings.significantDistance + doubt) else { return }
        lastWritten = position.receivedAt
        context.report(.position(context.named(position)))
    }
}
