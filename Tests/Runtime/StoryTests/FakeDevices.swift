import Geo
import PinfixControl
import PinfixGPIO
import PinfixLinux
import PinfixRecords

@testable import PinfixDaemon
@testable import PinfixJournal

/// A disk that a story may break or slow down.
final class FakeDisk: Disk {
    var works = true
    var delay = Duration.zero
    private(set) var written: [[UInt8]] = []
    var lastWriteFailed = false
    var writing: (lines: PendingLines, until: Instant)?

    private let clock: FakeClock
    private let sabotage: Sabotage?

    init(clock: FakeClock, sabotage: Sabotage?) { (self.clock, self.sabotage) = (clock, sabotage) }

    func write(_ lines: PendingLines, settings: JournalSettings) { writing = (lines, clock.now + delay) }
    func replace(_ path: String, with record: Record) {}
    func watch(with poller: inout Poller) { poller.wake(at: writing?.until) }

    func takeReport() -> DiskReport? {
        guard let (lines, until) = writing, until <= clock.now else { return nil }
        writing = nil
        if !works, sabotage == .lyingDisk { return DiskReport(unwritten: PendingLines()) }
        lastWriteFailed = !works && !lines.entries.isEmpty
        if lastWriteFailed { return DiskReport(unwritten: lines, failure: Failure(.inputOutput, "The disk is full.")) }
        written += lines.entries.map(\.bytes)
        return DiskReport(unwritten: PendingLines())
    }
}

/// Time passes only while the loop waits, and no further than `limit`.
final class FakeClock: SystemClock {
    var now = Instant(sinceStart: .seconds(20))
    var limit = Instant.zero
    var wallError = Duration.zero
    /// Gets the loop's own deadline, just before the loop sleeps.
    var onWait: (Instant?) -> Void = { _ in }
    let isSynchronised = false
    let bootID: String? = "story"

    var wall: Timestamp { Timestamp(unixMilliseconds: (now.sinceStart + wallError).wholeMilliseconds) }

    func wait(for poller: inout Poller) {
        onWait(poller.deadline)
        now = max(now, min(poller.deadline ?? limit, limit))
    }
}

final class FakePanel: FrontPanel {
    let problems: [String] = []
    var gesture: Gesture?
    private(set) var indication = Indication.idle
    private(set) var isBuzzing = false

    func show(_ indication: Indication, at now: Instant) { self.indication = indication }
    func advance(to now: Instant, poller: Poller) -> Gesture? { gesture.take() }
    func acknowledge(at now: Instant) {}
    func blink(at now: Instant) -> Instant? { nil }
    func setBuzzer(_ isOn: Bool) { isBuzzing = isOn }
    func setReceiverPower(_ isOn: Bool) {}
    func retryMissingLines(at now: Instant) {}
    func watch(with poller: inout Poller) {}
    func release() { isBuzzing = false }
}

/// One client at a time.
final class FakeServer: RequestServer, Requester {
    var hasWatchers = false
    let watchers: [any Requester] = []
    let isConnected = true
    var request: ControlRequest?
    /// The last record of each answer that the stage has not looked at yet.
    var answers: [Record] = []

    func watch(with poller: inout Poller, at now: Instant) {}

    func advance(to now: Instant, poller: Poller) -> [(request: ControlRequest, client: any Requester)] {
        request.take().map { [($0, self)] } ?? []
    }

    func send(_ lines: [UInt8]) { answers.append(try! Record(parsing: lines.split(separator: 0x0A).last!)) }
    func handOver() -> Descriptor? { nil }
}
