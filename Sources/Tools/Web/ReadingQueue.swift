import PinfixHTTP
import PinfixLinux

/// Makes small answers from the card, one at a time. That is done on another thread, since a card can take seconds.
///
/// The hosts take turns, so one that asks for much does not keep the others waiting.
final class ReadingQueue {
    typealias Read = @Sendable () throws(Failure) -> Reply

    /// Each waiting request holds a connection, and some must stay free for the buttons.
    private static let mostWaiting: Int = 24
    private static let mostWaitingForHost: Int = 16

    private let worker: WorkerThread = WorkerThread()
    private var waiting: [(exchange: Exchange, read: Read)] = []
    private var running: (exchange: Exchange, job: Job<Reply>)?

    func add(_ exchange: Exchange, _ read: @escaping Read) {
        let hostsOwn = waiting.count { $0.exchange.peer == exchange.peer }
        guard waiting.count < Self.mostWaiting, hostsOwn < Self.mostWaitingForHost else {
            return exchange.answer(with: .busy(.serviceUnavailable, "Too many requests wait for the card."))
        }
        waiting.append((exchange, read))
    }

    func advance(_ poller: inout Poller) {
        if let (exchange, job) = running, let reply = job.result {
            exchange.answer(with: reply)
            running = nil
            // A reading leaves freed memory behind, and a page may stay open all night.
            Heap.trim()
            reorder(afterServing: exchange.peer)
        }
        if running == nil, !waiting.isEmpty {
            let (exchange, read) = waiting.removeFirst()
            let job = Job(on: worker) {
                do throws(Failure) { return try read() } catch { return Reply(error) }
            }
            running = (exchange, job)
        }
        running?.job.watch(with: &poller)
    }

    /// Drops the requests whose clients have given up, and sends those of `host` to the back.
    private func reorder(afterServing host: SocketAddress.Host) {
        for request in waiting where request.exchange.hasClientLeft { request.exchange.abort() }
        let open = waiting.filter { $0.exchange.isOpen }
        waiting = open.filter { $0.exchange.peer != host } + open.filter { $0.exchange.peer == host }
    }
}
