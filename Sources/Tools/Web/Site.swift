import Geo
import Glibc
import PinfixExport
import PinfixHTTP
import PinfixLinux
import PinfixSettings

/// `pinfix-web`. It lets each request through the gate, and gives it to the router.
package final class Site: EventHandler {
    private struct Visitor {
        let exchange: Exchange
        /// When it is turned away, if its host's turn has still not come.
        let deadline: Instant
    }

    /// The longest that a request waits for its host's turn after a wrong password.
    private static let longestWaitAtGate: Duration = .seconds(3)
    /// No more requests than this wait at the gate, so that a guesser cannot hold many connections.
    private static let mostWaitingAtGate: Int = 16
    /// The program ends after this long with no connection, if systemd can start it again.
    private static let idleTime: Duration = .seconds(30)

    private let server: HTTPServer
    private let router: Router
    private let endsWhenIdle: Bool
    private var gate: Gate
    private var visitors: [Visitor] = []
    private var lastBusy: Instant = KernelClock().now
    private var isOver: Bool = false

    /// `loadSettings` is called on other threads.
    package init(
        listeners: [Descriptor], password: Password, leaflet: Leaflet, endsWhenIdle: Bool,
        loadSettings: @escaping @Sendable () throws(Failure) -> Settings
    ) throws(Failure) {
        server = try HTTPServer(listeners: listeners)
        router = Router(settings: try loadSettings(), archive: Archive(loadSettings: loadSettings, leaflet: leaflet))
        gate = Gate(password: password)
        self.endsWhenIdle = endsWhenIdle
    }

    package func run() throws(Failure) { try EventLoop(catching: [SIGINT, SIGTERM]).run(self) }

    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        var waiting: [Visitor] = []
        for visitor in visitors where visitor.exchange.isOpen {
            guard let turn = admit(visitor.exchange, at: now) else { continue }
            if turn <= visitor.deadline, waiting.count < Self.mostWaitingAtGate {
                waiting.append(visitor)
                poller.wake(at: turn)
            } else {
                turnAway(visitor.exchange, with: .busy(.tooManyRequests, "There were too many wrong passwords."))
            }
        }
        visitors = waiting
        router.advance(&poller, at: now)
        server.watch(with: &poller, at: now)
        guard endsWhenIdle, !server.hasConnections else { return !isOver }
        poller.wake(at: lastBusy + Self.idleTime)
        return !isOver && now < lastBusy + Self.idleTime
    }

    package func advance(to now: Instant, poller: Poller) {
        if server.hasConnections { lastBusy = now }
        let arrivals = server.advance(to: now, poller: poller)
        visitors += arrivals.map { Visitor(exchange: $0, deadline: now + Self.longestWaitAtGate) }
    }

    package func handle(signal: CInt, at now: Instant) { isOver = true }

    /// Deals with the request, or returns the time until which it must wait.
    private func admit(_ exchange: Exchange, at now: Instant) -> Instant? {
        switch gate.judge(exchange.request, from: exchange.peer, isTrusted: exchange.isTrusted, at: now) {
        case .admit:
            exchange.isTrusted = true
            router.serve(exchange, at: now)
        case .askForPassword:
            let words = "Sign in with the name \(Password.userName) and the page's password."
            turnAway(exchange, with: Reply(.unauthorized, words))
        case .forbid: turnAway(exchange, with: Reply(.forbidden, "Another site's page may not do that."))
        case .wait(let turn): return turn
        }
        return nil
    }

    /// The connection is closed too, so that a stranger keeps none.
    private func turnAway(_ exchange: Exchange, with reply: Reply) {
        var reply = reply
        reply.head.headers["Connection"] = "close"
        exchange.isTrusted = false
        exchange.answer(with: reply)
    }
}
