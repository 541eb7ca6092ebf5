import Geo
import PinfixLinux
import PinfixLocation
import PinfixText

/// A saved log in place of a receiver. It runs at full speed, and while it does, time is the log's own.
package final class LogReplay: EpochSource {
    /// One pass through the log.
    private struct Pass {
        let file: InputFile
        let decoder: LogDecoder
        let start: Instant
    }

    package let isLive: Bool = false
    package let link: Link? = nil
    package private(set) var diagnosis: Diagnosis?
    package private(set) var deadline: Instant?

    private let path: String
    private let acceptsMissingChecksums: Bool
    private var pass: Pass?
    private var clock: ReplayClock = ReplayClock()
    /// Only the epoch after it tells a gap in the log from a wild timestamp.
    private var held: Epoch?
    private var logTime: Instant = .zero
    /// How far the log has put time ahead of the monotonic clock.
    private var lead: Duration = .zero

    package init(path: String, acceptsMissingChecksums: Bool) {
        self.path = path
        self.acceptsMissingChecksums = acceptsMissingChecksums
    }

    package var satellites: [Satellite] { pass?.decoder.satellites ?? [] }

    package func time(at now: Instant) -> Instant { pass == nil ? now + lead : logTime }

    /// A track that wakes goes on where the log is. A new search starts it again.
    package func open(at now: Instant) {
        guard pass == nil else { return }
        logTime = now + lead
        clock = ReplayClock()
        held = nil
        diagnosis = nil
        do throws(Failure) {
            let decoder = LogDecoder(acceptsMissingChecksums: acceptsMissingChecksums)
            pass = Pass(file: try InputFile(path, isPolled: true), decoder: decoder, start: logTime)
        } catch {
            diagnosis = .log(error)
            deadline = now
        }
    }

    package func close(_ rest: Rest, at now: Instant) {
        guard case .end = rest else { return }
        lead = time(at: now) - now
        pass = nil
        deadline = nil
    }

    package func watch(with poller: inout Poller) { poller.add(pass?.file.descriptor.number) }

    package func advance(to now: Instant, poller: Poller, deliver: (Locator.Event, Instant) -> Void) {
        if let pass {
            guard poller.isReady(pass.file.descriptor.number), !read(pass, deliver: deliver) else { return }
        } else if deadline == nil {
            return
        }
        deliver(.trouble(diagnosis?.trouble), time(at: now))
        deliver(.endOfInput, time(at: now))
    }

    /// Passes on one chunk's epochs. Returns false at the end of the log.
    private func read(_ pass: Pass, deliver: (Locator.Event, Instant) -> Void) -> Bool {
        func release(before next: Epoch?) {
            if let held {
                logTime = pass.start + clock.instant(of: held, followedBy: next).sinceStart
                deliver(.epoch(held, receivedAt: logTime), logTime)
            }
            held = next
        }
        do throws(Failure) {
            if let chunk = try pass.file.nextChunk() {
                pass.decoder.feed(chunk, onEpoch: release)
                return true
            }
            pass.decoder.finish(onEpoch: release)
            release(before: nil)
            diagnosis = pass.decoder.failure(naming: pass.file.name.printable).map(Diagnosis.log)
        } catch {
            diagnosis = .log(error)
        }
        return false
    }
}
