import Geo
import PinfixLinux
import PinfixText
import PinfixTextFile

/// A saved log in place of a receiver. It is read at full speed, and its timestamps drive the search's clock.
package final class LogReplay: EpochSource {
    /// One pass through the log.
    private struct Pass {
        let file: InputFile
        let decoder: LogDecoder
        let start: Instant
    }

    package let isLive: Bool = false
    package let startedAt: Instant? = nil
    package let link: Link? = nil
    package var onTraffic: ((Traffic) -> Void)?
    package private(set) var diagnosis: Diagnosis?
    package private(set) var warning: String?
    package private(set) var hasEnded: Bool = false

    private let path: String
    private let acceptsMissingChecksums: Bool
    private var pass: Pass?
    /// Detects a pipe that carries a live receiver, so that the user can be warned. It is nil for a regular file.
    private var pace: PaceCheck?
    private var clock: ReplayClock = ReplayClock()
    private var undated: UndatedStart = UndatedStart()
    /// The latest epoch. It waits for the next, which `ReplayClock` needs to tell a gap from a wrong timestamp.
    private var held: Epoch?
    private var logTime: Instant = .zero
    /// How far earlier passes have moved the search's clock ahead of the monotonic clock.
    private var lead: Duration = .zero

    package init(path: String, acceptsMissingChecksums: Bool) {
        self.path = path
        self.acceptsMissingChecksums = acceptsMissingChecksums
    }

    package var satellites: [Satellite] { pass?.decoder.satellites ?? [] }

    package func time(at now: Instant) -> Instant { pass == nil ? now + lead : logTime }

    /// A track that wakes from a pause continues where the log is. A new search reads the log from its start.
    package func open(at now: Instant) {
        guard pass == nil else { return }
        logTime = now + lead
        clock = ReplayClock()
        undated = UndatedStart()
        held = nil
        diagnosis = nil
        do throws(Failure) {
            let decoder = LogDecoder(acceptsMissingChecksums: acceptsMissingChecksums)
            let file = try InputFile(path, isPolled: true)
            pass = Pass(file: file, decoder: decoder, start: logTime)
            let isRegularFile = (try? file.descriptor.status())?.kind == .regular
            pace = isRegularFile ? nil : PaceCheck()
        } catch {
            diagnosis = .log(error)
            hasEnded = true
        }
    }

    package func close(_ reason: CloseReason, at now: Instant) {
        guard case .end = reason else { return }
        lead = time(at: now) - now
        pass = nil
        hasEnded = false
    }

    package func watch(with poller: inout Poller) {
        if hasEnded { poller.wake(at: .zero) } else { poller.add(pass?.file.descriptor.number) }
    }

    /// Reads one chunk of the log, and passes on its epochs.
    package func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        guard let pass, poller.isReady(pass.file.descriptor.number) else { return }
        func release(before next: Epoch?) {
            if let held {
                logTime = pass.start + clock.instant(of: held, followedBy: next).sinceStart
                onEpoch(held, logTime)
            }
            held = next
        }
        func take(_ epoch: Epoch) { undated.take(epoch, pass: release) }
        do throws(Failure) {
            if let chunk = try pass.file.nextChunk() {
                pass.decoder.feed(chunk, onEpoch: take)
                return checkPace(at: now)
            }
            pass.decoder.finish(onEpoch: take)
            undated.release(to: release)
            release(before: nil)
            diagnosis = pass.decoder.failure(naming: path).map(Diagnosis.log)
        } catch {
            diagnosis = .log(error)
        }
        hasEnded = true
    }

    private func checkPace(at now: Instant) {
        guard let held, pace != nil else { return }
        pace?.take(held, arrival: now)
        pace?.endRead()
        guard pace?.isProven == true else { return }
        pace = nil
        warning =
            "\(InputFile.name(of: path).printable) is live, but --replay takes it for a saved log, and cannot tell an "
            + "old position from a new one. Use --device \(path.shellWord.printable) instead."
    }
}
