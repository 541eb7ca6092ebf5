import Geo

/// Mode `once`: a search, its outcome, and the retries of one that failed at boot.
struct SingleFix {
    private(set) var phase: Locator.Phase = .idle
    private var search: Search?
    private var retries: RetrySchedule?
    private var isRetry: Bool = false

    var isSearching: Bool { search != nil }
    var nextRetry: Instant? { retries?.next }
    var deadline: Instant? { search?.timer.deadline ?? nextRetry }

    mutating func start(_ trigger: Trigger, _ context: inout Context) {
        if trigger == .boot { retries = RetrySchedule() }
        retries?.searchBegan()
        isRetry = trigger == .retry && retries != nil
        search = Search(at: context.now, settings: context.settings)
        phase = .searching
        context.latest = nil
        if !isRetry { context.report(.searching(trigger)) }
    }

    mutating func take(_ epoch: Epoch, position: Position?, _ context: inout Context) {
        let reason = search?.take(epoch, position: position, at: context.now, settings: context.settings)
        context.latest = search?.best
        if let reason { end(reason, &context) }
    }

    mutating func tick(_ context: inout Context) {
        guard let deadline, context.now >= deadline else { return }
        if isSearching { end(.timeout, &context) } else { start(.retry, &context) }
    }

    /// Ends the search and the retries, whichever there are.
    mutating func finish(_ ending: Ending, _ context: inout Context) {
        if isSearching {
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
        if let best = ended.best {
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
