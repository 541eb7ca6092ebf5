import Geo

/// Mode `once`: a search, its outcome, and the retries of one that failed at boot.
struct SingleFix {
    private var phase: Locator.Phase = .idle
    private var search: Search?
    private var retries: RetrySchedule?
    private var isRetry: Bool = false

    private var deadline: Instant? { search?.timer.deadline ?? retries?.next }

    var status: Locator.Status {
        Locator.Status(phase: phase, wantsReceiver: search != nil, nextWake: retries?.next, deadline: deadline)
    }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger): start(trigger, &context)
        case .epoch(let epoch, let position, _):
            let reason = search?.take(epoch, position: position, context)
            context.latest = search?.best
            if let reason { end(reason, &context) }
        case .tick:
            guard let deadline, context.now >= deadline else { return }
            if search != nil { end(.timeout, &context) } else { start(.retry, &context) }
        case .wake: break
        case .finish(let ending): finish(ending, &context)
        }
    }

    private mutating func start(_ trigger: Trigger, _ context: inout Context) {
        if trigger == .boot { retries = RetrySchedule() }
        retries?.searchBegan()
        isRetry = trigger == .retry && retries != nil
        search = Search(at: context.now, settings: context.settings)
        phase = .searching
        context.latest = nil
        if !isRetry { context.report(.searching(trigger)) }
    }

    /// Ends the search and the retries, whichever there are.
    private mutating func finish(_ ending: Ending, _ context: inout Context) {
        if search != nil {
            end(ending == .endOfInput ? .endOfInput : .stopped, &context)
        } else if retries != nil, ending == .stop {
            phase = .idle
            context.report(.stopped)
        }
        retries = nil
    }

    private mutating func end(_ reason: EndReason, _ context: inout Context) {
        guard let ended = search else { return }
        search = nil
        let took = context.now - ended.timer.started
        if let best = ended.result(context) {
            retries = nil
            phase = .done(missedAccuracy: !best.isWithin(context.settings.accuracy))
            context.reportCrossings(at: best)
            context.report(.fix(context.named(best), reason: reason, took: took))
        } else if reason == .stopped {
            phase = .idle
            context.report(.stopped)
        } else {
            let failure = context.health.failure
            let isNews = retries?.failed(with: failure, at: context.now) ?? true
            phase = .failed(failure)
            if isNews || !isRetry { context.report(.failed(failure, after: took)) }
        }
    }
}

/// The retries of a boot search: pauses that double from 1 to 15 minutes.
struct RetrySchedule {
    private static let longestPause: Duration = .seconds(900)

    /// Nil while a search runs.
    private(set) var next: Instant?
    private var pause: Duration = .seconds(60)
    private var lastFailure: SearchFailure?

    mutating func searchBegan() { next = nil }

    /// Plans the next try, and says whether this failure differs from the one before.
    mutating func failed(with failure: SearchFailure, at now: Instant) -> Bool {
        next = now + pause
        pause = min(pause * 2, Self.longestPause)
        defer { lastFailure = failure }
        // The count of satellites changes by the minute, and is no news.
        if case .noSignal = failure, case .noSignal? = lastFailure { return false }
        return failure != lastFailure
    }
}
