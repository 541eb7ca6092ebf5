import Geo
import PinfixLinux
import PinfixText
import PinfixTextFile

/// A saved log in place of a receiver. It runs at full speed, and while it does, time is the log's own.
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
    /// Finds out whether a pipe brings epochs as they happen. Nil for a file.
    private var pace: PaceCheck?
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
            pace = (try? pass?.file.descriptor.status())?.kind == .regular ? nil : PaceCheck()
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

    /// Passes on one chunk's epochs.
    package func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        guard let pass, poller.isReady(pass.file.descriptor.number) else { return }
        func release(before next: Epoch?) {
            if let held {
                logTime = pass.start + clock.instant(of: held, followedBy: next).sinceStart
                onEpoch(held, logTime)
            }
            held = next
        }
        do throws(Failure) {
            if let chunk = try pass.file.nextChunk() {
                pass.decoder.feed(chunk, onEpoch: release)
                return checkPace(at: now)
            }
            pass.decoder.finish(onEpoch: release)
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

/// Makes a clock that never runs back out of the timestamps in a saved log.
package struct ReplayClock {
    /// A longer step is believed only after the first fix, and only when another epoch bears it out.
    private static let longestStep: Duration = .seconds(30)
    /// Logs that were joined may lie years apart, and every wake in the gap would have to be played through.
    private static let longestGap: Duration = .seconds(31 * 86_400)
    /// A clock that is wrong is wrong by at least this much.
    private static let shortestError: Duration = .seconds(3600)

    private var now: Instant?
    /// Whether an ordinary step led to the anchor. If none did, it may be the wild one.
    private var isAnchorProven: Bool = false
    /// The last timestamp that was believed.
    private var anchor: (time: Timestamp, at: Instant)?
    /// The previous epoch's timestamp, if it was not believed.
    private var doubted: Timestamp?
    private var oneEpoch: Duration = .seconds(1)
    private var lastStep: Duration = .zero
    private var hasSeenFix: Bool = false

    package init() {}

    /// The instant of the log's next epoch. The first is at zero.
    ///
    /// With `next`, the epoch after it, a real gap is told from a wild timestamp at once. Without it, a long gap
    /// passes one epoch late.
    package mutating func instant(of epoch: Epoch, followedBy next: Epoch? = nil) -> Instant {
        var instant = now.map { $0 + oneEpoch } ?? .zero
        if let time = epoch.time ?? epoch.fix?.time {
            if let believed = believe(time, followedBy: next?.time, otherwise: instant) {
                instant = max(believed, now ?? .zero)
                let step = anchor.map { time.elapsed(since: $0.time) } ?? .zero
                isAnchorProven = step > .zero && step < Self.shortestError
                anchor = (time, instant)
                doubted = nil
            } else {
                doubted = time
            }
        }
        if epoch.fix != nil { hasSeenFix = true }
        lastStep = instant - (now ?? .zero)
        now = instant
        return instant
    }

    /// Where `time` falls, or nil if it may be wild.
    private mutating func believe(_ time: Timestamp, followedBy next: Timestamp?, otherwise guess: Instant) -> Instant?
    {
        guard let anchor else { return guess }
        let step = time.elapsed(since: anchor.time)
        let goesOn = next.map { $0.elapsed(since: time) > .zero }
        if step > .zero, step <= Self.longestStep, goesOn != false || step <= oneEpoch * 2 {
            if doubted == nil { oneEpoch = min(step, .seconds(1)) }
            return anchor.at + step
        }
        guard hasSeenFix else { return guess }
        let followsDoubted = doubted.map { time.elapsed(since: $0) > .zero } ?? false
        let keepsTheBeat = step > .zero && step <= lastStep * 2
        guard goesOn ?? (followsDoubted || keepsTheBeat) else { return nil }
        let isSparse = keepsTheBeat || next.map { $0.elapsed(since: time) * 2 >= step } ?? false
        if !isAnchorProven, step >= Self.shortestError, !isSparse { return guess }
        if step > .zero { return anchor.at + min(step, Self.longestGap) }
        // One timestamp in the past is wild. Two in a row mean that the clock was set back.
        return followsDoubted ? guess : nil
    }
}
