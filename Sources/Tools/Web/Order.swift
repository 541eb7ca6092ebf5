import Geo
import PinfixControl
import PinfixHTTP
import PinfixLinux

/// A request that is passed on to the service.
final class Order {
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

    /// Returns false once the request has been answered.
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
