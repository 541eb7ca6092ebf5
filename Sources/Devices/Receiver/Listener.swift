import Geo
import NMEA
import PinfixLinux

/// Reads one open port in batches, finds its speed, and judges what it hears.
///
/// The kernel wakes a waiting reader for every few bytes. So the port is waited on only while it is quiet; during a
/// burst it is drained on a timer.
package final class Listener {
    /// After this long with no sentence, a receiver is no longer taken to be talking.
    private static let longestSilence: Duration = .seconds(5)
    /// A quiet port is looked at this often, so that a longer gap proves that the process was held up.
    private static let checkPeriod: Duration = .seconds(2)
    /// The tty holds 4095 bytes. Draining when it could be half full leaves as long again for a late wake-up.
    private static let batchSize: Int = 2048
    /// A flood must leave the loop time for the button.
    private static let readsPerDrain: Int = 16

    let port: SerialPort
    package let decoder: EpochDecoder
    private(set) var isTalking: Bool = false

    private let settings: ReceiverSettings
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)
    private var hunt: BaudHunt
    private var join: LateJoin
    private var nextDrain: Instant?
    private var lastDrain: Instant
    /// Bytes a second during the latest pause. USB and ptys run faster than the speed that they claim.
    private var flow: Int?
    /// When the bytes last made sense at this speed, as NMEA or as something that is known.
    private var lastSense: Instant?
    private var lastSentence: Instant?
    /// The counts when the last sentence came. What has been added since explains the lack of another.
    private var baseline: EpochDecoder.Counts = EpochDecoder.Counts()

    init(path: String, settings: ReceiverSettings, likelyBaud: Int?, at now: Instant) throws(Diagnosis) {
        self.settings = settings
        hunt = BaudHunt(fixed: settings.baud, hint: likelyBaud, at: now)
        port = try SerialPort(path: path, baud: hunt.rate)
        decoder = EpochDecoder(acceptsMissingChecksums: settings.acceptsMissingChecksums)
        lastDrain = now
        join = LateJoin(openedAt: now)
        port.send(settings.standby.wakeCommand)
    }

    var link: Link { Link(path: port.path, baud: hunt.rate) }

    var deadline: Instant? {
        nextDrain ?? join.deadline
            ?? Instant.earliest(lastDrain + Self.checkPeriod, lastSense == nil ? hunt.deadline : nil)
    }

    var diagnosis: Diagnosis? {
        let counts = decoder.counts
        if counts.lacksOnlyChecksums, !settings.acceptsMissingChecksums { return .noChecksums(port.path) }
        if isTalking { return nil }
        if counts.ubxFrames > baseline.ubxFrames { return .binary(port.path) }
        if counts.badChecksums > baseline.badChecksums + 2 { return .badChecksums(port.path) }
        // A loose wire or a receiver that powers up gives a stray byte or two.
        return counts.bytes > baseline.bytes + 8 ? .noise(port.path, baud: settings.baud) : .silent(port.path)
    }

    func watch(with poller: inout Poller) {
        if nextDrain == nil { poller.add(port.descriptor.number) }
    }

    /// Passes on each epoch with the time of its arrival. Returns false if the device has gone.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) -> Bool {
        guard poller.isReady(port.descriptor.number) || deadline.map({ $0 <= now }) == true else { return true }
        if now - lastDrain > Self.longestSilence {
            // Nobody knows how long the queued bytes have waited.
            port.descriptor.discardQueued()
            decoder.finish { join.take($0, arrival: lastDrain, pass: onEpoch) }
        }
        let before = decoder.counts
        let isPresent = drain(at: now) { join.take($0, arrival: now, pass: onEpoch) }
        let count = decoder.counts.bytes - before.bytes
        if count == 0 || !isPresent { decoder.endBurst { join.take($0, arrival: now, pass: onEpoch) } }
        // An epoch that was cut short must not wait for the next burst, and then pass for fresh.
        if count == 0, now - lastDrain >= Self.checkPeriod {
            decoder.finish { join.take($0, arrival: lastDrain, pass: onEpoch) }
        }
        if let due = join.deadline, due <= now || !isPresent { join.release(to: onEpoch) }
        if nextDrain != nil, count > 0 { flow = count * 1000 / Int(max(1, (now - lastDrain).wholeMilliseconds)) }
        lastDrain = now
        nextDrain = count == 0 ? nil : now + pause(after: count)
        judge(since: before, at: now)
        return isPresent
    }

    private func drain(at now: Instant, onEpoch: (Epoch) -> Void) -> Bool {
        for _ in 0..<Self.readsPerDrain {
            switch try? port.descriptor.read(into: &buffer) {
            case .bytes(let count)?:
                join.heard(buffer[0], at: now)
                decoder.feed(buffer[..<count], onEpoch: onEpoch)
                // Reading an empty tty can sleep until the kernel has passed on the next few bytes.
                if count < Self.batchSize { return true }
            case .wouldBlock?: return true
            case .endOfFile?, nil: return false
            }
        }
        return true
    }

    /// Two pauses pass between a burst's last byte and its fix: one to read it, and one to see that it has ended.
    private func pause(after count: Int) -> Duration {
        if count > Self.batchSize * 3 / 2 { return .milliseconds(20) }
        // In mid-sentence the burst has not ended, so only the first of the two pauses can be the long one.
        let longest = decoder.isInSentence && flow != nil ? 250 : 180
        let timeToFillBatch = Self.batchSize * 1000 / max(hunt.rate / 10, flow ?? 0)
        return .milliseconds(min(longest, max(20, timeToFillBatch)))
    }

    private func judge(since before: EpochDecoder.Counts, at now: Instant) {
        let counts = decoder.counts
        if counts.bytes > before.bytes { hunt.heardBytes(at: now) }
        if counts.sentences > before.sentences {
            lastSentence = now
            lastSense = now
            baseline = counts
        }
        // Noise can look like one sentence with no checksum, but hardly like several.
        let lacksChecksums = counts.missingChecksums > max(before.missingChecksums, 2)
        if lacksChecksums || counts.ubxFrames > before.ubxFrames { lastSense = now }
        isTalking = lastSentence.map { now - $0 <= Self.longestSilence } ?? false
        if let sense = lastSense {
            // A receiver that restarts falls back to its default speed. One that is only quiet keeps its own.
            guard now - sense > Self.longestSilence, counts.bytes > before.bytes else { return }
            lastSense = nil
            hunt.resume(at: now)
        } else if hunt.advance(to: now) {
            try? port.descriptor.makeRaw(baud: hunt.rate)
            port.send(settings.standby.wakeCommand)
        }
    }
}
