import Geo
import PinfixControl
import PinfixHTTP
import PinfixLinux

/// Work for one request that takes more than one turn of the loop.
protocol Errand: AnyObject {
    /// Goes on as far as it can without waiting, and names what to wait for. Returns false once it is over.
    func advance(_ poller: inout Poller, at now: Instant) -> Bool
}

/// A request that is passed on to the service.
final class Order: Errand {
    private let exchange: Exchange
    private var client: ControlClient
    private let deadline: Instant
    private let reply: (Answer) throws(Failure) -> Reply

    /// `reply` words the service's answer. A refusal is passed on as it is.
    init(
        _ request: ControlRequest, socket: String, for exchange: Exchange, at now: Instant,
        reply: @escaping (Answer) throws(Failure) -> Reply
    ) throws(Failure) {
        self.exchange = exchange
        self.reply = reply
        client = try ControlClient(request, socket: socket)
        deadline = now + client.timeout
    }

    func advance(_ poller: inout Poller, at now: Instant) -> Bool {
        do throws(Failure) {
            if let answer = try client.takeAnswer() {
                exchange.answer(with: try reply(answer))
                return false
            }
            guard now < deadline else { throw client.silence }
        } catch {
            exchange.answer(with: Reply(error))
            return false
        }
        poller.add(client.descriptor.number)
        poller.wake(at: deadline)
        return true
    }
}

/// A small answer that is read from the card. That is done on another thread, since a card can take seconds.
final class Reading: Errand {
    private let exchange: Exchange
    private let job: Job<Reply>

    init(for exchange: Exchange, on worker: WorkerThread, _ read: @escaping @Sendable () throws(Failure) -> Reply) {
        self.exchange = exchange
        job = Job(on: worker) {
            do throws(Failure) { return try read() } catch { return Reply(error) }
        }
    }

    func advance(_ poller: inout Poller, at now: Instant) -> Bool {
        guard let reply = job.result else {
            job.watch(with: &poller)
            return true
        }
        exchange.answer(with: reply)
        return false
    }
}
