import Geo

/// Runs mode `once`: one search and its outcome. If a search at boot fails, it is retried.
struct SingleFix {
    private enum State {
        /// No search has run, or the last one was stopped before it had a fix.
        case idle
        case searching(Search, isRetry: Bool)
        case done(missedAccuracy: Bool)
        case failed(SearchFailure)
    }

    private var state: State = .idle
    /// Set from a search at boot until there is a fix or a stop. A search by hand in between does not end the retries.
    private var retries: RetrySchedule?

    var status: Locator.Status {
        let nextRetry = retries?.next
        switch state {
        case .searching(let search, _):
            return Locator.Status(phase: .searching, wantsReceiver: true, deadline: search.timer.deadline)
        case .idle: return Locator.Status(phase: .idle)
        case .done(let missedAccuracy): return Locator.Status(phase: .done(missedAccuracy: missedAccuracy))
        case .failed(let failure):
            return Locator.Status(phase: .failed(failure), nextWake: nextRetry, deadline: nextRetry)
        }
    }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger): start(trigger, &context)
        case .epoch(let epoch, let position, _):
            guard case .searching(var search, let isRetry) = state else { return }
            let reason = search.take(epoch, position: position, context)
            state = .searching(search, isRetry: isRetry)
            context.latest = search.best
            if let reason { end(reason, &context) }
        case .tick:
            guard let deadline = status.deadline, context.now >= deadline else { return }
            if case .searching = state { end(.timeout, &context) } else { start(.retry, &context) }
        case .wake: break
        case .newMap: if case .done = state { start(.map, &context) }
        case .finish(let ending): finish(ending, &context)
        }
    }

    private mutating func start(_ trigger: Trigger, _ context: inout Context) {
        if trigger == .boot || trigger == .map { retries = RetrySchedule() }
        retries?.searchBegan()
        let isRetry = trigger == .retry && retries != nil
        state = .searching(Search(at: context.now, settings: context.settings), isRetry: isRetry)
        context.latest = nil
        if !isRetry { context.report(.searching(trigger)) }
    }

    /// Ends the search if one is running, and cancels any retries.
    private mutating func finish(_ ending: Ending, _ context: inout Context) {
        if case .searching = state {
            end(ending == .endOfInput ? .endOfInput : .stopped, &context)
        } else if retries != nil, ending == .stop {
            state = .idle
            context.report(.stopped)
        }
        retries = nil
    }

    /// Ends the running search, and reports its outcome.
    private mutating func end(_ reason: EndReason, _ context: inout Context) {
        guard case .searching(let search, let isRetry) = state else { return }
        let took = context.now - search.timer.started
        if let best = search.result(context) {
            retries = nil
            state = .done(missedAccuracy: !best.isWithin(context.settings.accuracy))
            context.reportCrossings(at: best)
            context.report(.fix(context.named(best), reason: reason, took: took))
        } else if reason == .stopped {
            state = .idle
            context.report(.stopped)
        } else {
            let failure = context.health.failure
            state = .failed(failure)
            // A retry that fails in the same way as the search before it is not reported again.
            let isNews = retries?.failed(with: failure, at: context.now) ?? true
            if isNews || !isRetry { context.report(.failed(failure, after: took)) }
        }
    }
}

/// Schedules the retries of a search at boot. The pauses double from 1 minute, up to 15 minutes.
struct RetrySchedule {
    private static let longestPause: Duration = .seconds(900)

    /// When the next retry begins. It is nil while a search runs.
    private(set) var next: Instant?
    private var pause: Duration = .seconds(60)
    private var lastFailure: SearchFailure?

    mutating func searchBegan() { next = nil }

    /// Schedules the next retry. Returns true if this failure differs from the one before.
    mutating func failed(with failure: SearchFailure, at now: Instant) -> Bool {
        next = now + pause
        pause = min(pause * 2, Self.longestPause)
        defer { lastFailure = failure }
        // The number of satellites heard changes by the minute, so a change in it is not a different failure.
        if case .noSignal = failure, case .noSignal? = lastFailure { return false }
        return failure != lastFailure
    }
}
