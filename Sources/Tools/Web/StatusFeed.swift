import Geo
import PinfixControl
import PinfixHTTP
import PinfixLinux
import PinfixRecords
import PinfixSettings
import PinfixText

/// Passes the service's status on to every open page, as server-sent events. All pages share one connection to it.
///
/// Something is sent each second even while the service is away, so a page that hears nothing has lost the box.
final class StatusFeed {
    private struct Listener {
        let exchange: Exchange
        /// Whether each status is to have the page's wording added.
        let wantsWords: Bool
        /// Whether there is news that it has not been sent. A slow listener gets only the newest.
        var isBehind: Bool = true
    }

    private enum News {
        case status(Status)
        /// Why there is no status.
        case trouble(Failure)
    }

    private enum Link {
        case down(retryAt: Instant)
        /// No service runs, so the last position is being read from the journal.
        case recalling(Job<Status>)
        /// `quietAt` is when the service's silence is next reported.
        case up(ControlClient, quietAt: Instant)
    }

    /// With this and the limits on other requests that wait, some of the server's 128 connections always stay free.
    private static let mostListeners: Int = 48
    private static let retryPeriod: Duration = .seconds(1)
    /// The service sends a status each second, and may hold one back for another second to find its address.
    private static let longestSilence: Duration = .milliseconds(2500)

    private let settings: Settings
    private let worker: WorkerThread = WorkerThread()
    private var listeners: [Listener] = []
    private var link: Link = .down(retryAt: .zero)
    private var news: News?

    init(_ settings: Settings) { self.settings = settings }

    func add(_ exchange: Exchange) {
        guard listeners.count < Self.mostListeners else {
            return exchange.answer(with: .busy(.serviceUnavailable, "Too many pages are open."))
        }
        exchange.begin(ResponseHead(.ok, type: .events))
        listeners.append(Listener(exchange: exchange, wantsWords: exchange.request.fields["words"] != nil))
    }

    func advance(_ poller: inout Poller, at now: Instant) {
        listeners.removeAll { !$0.exchange.isOpen }
        guard !listeners.isEmpty else {
            // The service keeps the receiver open for a watcher, so the connection must not outlast the pages.
            link = .down(retryAt: .zero)
            news = nil
            return
        }
        while followService(&poller, at: now) {}
        sendNews()
    }

    /// Takes one step. Returns false when there is something to wait for.
    private func followService(_ poller: inout Poller, at now: Instant) -> Bool {
        switch link {
        case .down(let retryAt):
            guard retryAt <= now else {
                poller.wake(at: retryAt)
                return false
            }
            connect(at: now)
        case .recalling(let job):
            guard let status = job.result else {
                job.watch(with: &poller)
                return false
            }
            announce(.status(status))
            link = .down(retryAt: now + Self.retryPeriod)
        case .up(var client, let quietAt):
            do throws(Failure) {
                if let answer = try client.takeAnswer() {
                    announce(.status(answer.status))
                    link = .up(client, quietAt: now + Self.longestSilence)
                } else if quietAt <= now {
                    announce(.trouble(client.silence))
                    link = .up(client, quietAt: now + Self.retryPeriod)
                } else {
                    link = .up(client, quietAt: quietAt)
                    poller.add(client.descriptor.number)
                    poller.wake(at: quietAt)
                    return false
                }
            } catch {
                lose(error, at: now)
            }
        }
        return true
    }

    private func connect(at now: Instant) {
        do throws(Failure) {
            link = .up(try ControlClient(.watch, socket: settings.socket), quietAt: now + Self.longestSilence)
        } catch {
            lose(error, at: now)
        }
    }

    private func lose(_ failure: Failure, at now: Instant) {
        if failure.status == .unavailable {
            link = .recalling(Job(on: worker) { [journal = settings.output] in Status(withoutServiceFrom: journal) })
        } else {
            announce(.trouble(failure))
            link = .down(retryAt: now + Self.retryPeriod)
        }
    }

    private func announce(_ latest: News) {
        news = latest
        for index in listeners.indices { listeners[index].isBehind = true }
    }

    private func sendNews() {
        guard let news else { return }
        var events: [Bool: [UInt8]] = [:]
        for (index, listener) in listeners.enumerated() where listener.isBehind && listener.exchange.hasRoom {
            let bytes = events[listener.wantsWords] ?? event(for: news, withWords: listener.wantsWords)
            events[listener.wantsWords] = bytes
            listener.exchange.send(bytes[...])
            listeners[index].isBehind = false
        }
    }

    /// JSON escapes every line break, so no text can end the event early.
    private func event(for news: News, withWords: Bool) -> [UInt8] {
        var buffer = TextBuffer()
        switch news {
        case .status(let status) where withWords:
            buffer.append("data: {\"status\":\(status.line(.json)),\"words\":")
            StatusWords(status: status, units: settings.units).append(to: &buffer)
            buffer.append("}")
        case .status(let status): buffer.append("data: " + status.line(.json))
        case .trouble(let failure):
            buffer.append("event: trouble\ndata: {\"message\":")
            buffer.append(quoted: failure.message)
            buffer.append("}")
        }
        buffer.append("\n\n")
        return buffer.bytes
    }
}
