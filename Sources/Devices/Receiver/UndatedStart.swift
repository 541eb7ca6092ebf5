import Geo

/// Dates the first fixes of a saved log that begins between two RMC sentences. They wait for the first fix with a date.
struct UndatedStart {
    /// A receiver that states a date at all does so at least this often.
    private static let longestWait: Duration = .seconds(10)
    /// That is as many epochs as a 25 Hz receiver sends. It bounds the wait if the log's clock stands still.
    private static let mostWaiting: Int = 250

    private var waiting: [Epoch] = []
    private var isOver: Bool = false

    mutating func take(_ epoch: Epoch, pass: (Epoch) -> Void) {
        if isOver || (waiting.isEmpty && epoch.fix == nil) { return pass(epoch) }
        // Only a fix vouches for its date. Before the first one, a receiver may think that it is 1980.
        let hasDate = epoch.fix?.time.date != nil
        let waited = waiting.first?.time.flatMap { epoch.time?.elapsed(since: $0) } ?? .zero
        let isTooLate = waited < .zero || waited > Self.longestWait
        if hasDate, !isTooLate {
            for index in waiting.indices { waiting[index].takeDate(from: epoch) }
        }
        waiting.append(epoch)
        if hasDate || isTooLate || waiting.count >= Self.mostWaiting { release(to: pass) }
    }

    /// Passes on the epochs that wait, as they are.
    mutating func release(to pass: (Epoch) -> Void) {
        isOver = true
        for epoch in waiting { pass(epoch) }
        waiting = []
    }
}
