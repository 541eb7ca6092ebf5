import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import Testing

@testable import PinfixJournal

/// A queue whose disk ends a write when the test says so.
private final class Bench: Disk {
    private(set) var queue: JournalQueue!
    private(set) var reported: [Event.Name] = []
    private(set) var writing: PendingLines?
    private(set) var deadline: Double?
    private var report: DiskReport?

    init() {
        queue = JournalQueue(JournalSettings(path: "journal"), disk: self)
    }

    func write(_ lines: PendingLines, settings: JournalSettings) { writing = lines }
    func replace(_ path: String, with record: Record) {}
    func watch(with poller: inout Poller) {}
    func takeReport() -> DiskReport? { report.take() }

    func add(_ kind: Event.Kind, defers: Bool = false, at seconds: Int) {
        queue.append(Event(kind, at: christmas), defers: defers)
        turn(at: seconds)
    }

    func endWrite(failing: Bool = false, at seconds: Int) {
        let lines = writing.take()!
        report = DiskReport(
            unwritten: failing ? lines : PendingLines(), failure: failing ? Failure(.inputOutput, "Full.") : nil)
        turn(at: seconds)
    }

    func turn(at seconds: Int) {
        var poller = Poller()
        _ = queue.prepare(&poller, at: Instant(sinceStart: .seconds(seconds)))
        reported += queue.takeReported().map(\.name)
        deadline = poller.deadline?.sinceStart.inSeconds
    }
}

private let position = Event(numbered(0))!.kind

@Test func anEventIsReportedOnlyAfterItsOwnWrite() {
    let bench = Bench()
    bench.add(.searching(.boot), at: 0)
    bench.add(position, at: 1)
    bench.add(.stopped, at: 2)
    #expect(bench.reported == [] && bench.writing?.entries.count == 1)
    bench.endWrite(at: 7)
    #expect(bench.reported == [.searching] && bench.writing?.entries.count == 2 && !bench.queue.isSettled)
    bench.endWrite(at: 14)
    #expect(bench.reported == [.searching, .position, .stopped] && bench.queue.isSettled && bench.deadline == nil)
}

@Test func theLinesOfAWriteThatHangsCountAsUnwritten() {
    let bench = Bench()
    bench.add(.searching(.boot), at: 0)
    bench.add(.stopped, at: 31)
    let names = bench.queue.unwrittenLines.map { try? Record(parsing: $0).name }
    #expect(names == [.searching, .stopped] && bench.queue.failure != nil)
    bench.endWrite(at: 40)
    bench.endWrite(at: 41)
    #expect(bench.queue.unwrittenLines.isEmpty)
}

@Test func aDeferredPositionIsReportedAtOnceAndWrittenWithTheNextEvent() {
    let bench = Bench()
    bench.add(position, defers: true, at: 0)
    #expect(bench.reported == [.position] && bench.writing == nil)
    bench.add(.stopped, defers: true, at: 1)
    #expect(bench.writing?.entries.count == 2)
}

@Test func aFailedWriteIsReportedAndTriedAgain() {
    let bench = Bench()
    bench.add(.stopped, at: 0)
    bench.endWrite(failing: true, at: 1)
    #expect(bench.reported == [.stopped] && bench.queue.failure != nil && bench.deadline == 6)
    bench.turn(at: 6)
    #expect(bench.writing?.entries.count == 1)
    bench.endWrite(at: 7)
    #expect(bench.reported == [.stopped] && bench.queue.failure == nil)
}

@Test func aDiskThatHangsIsAFailureUntilAllIsWritten() {
    let bench = Bench()
    bench.add(.searching(.boot), at: 0)
    bench.turn(at: 29)
    #expect(bench.queue.failure == nil && bench.deadline == 30)
    bench.turn(at: 30)
    for _ in 0..<20_000 { bench.queue.append(Event(position, at: christmas), defers: false) }
    bench.add(.stopped, at: 31)
    #expect(bench.queue.failure != nil && bench.reported.count == 20_002)
    bench.endWrite(at: 100)
    #expect(bench.queue.failure != nil)
    #expect(bench.writing.map { $0.dropped > 0 && $0.byteCount <= PendingLines.byteLimit } == true)
    bench.endWrite(at: 101)
    #expect(bench.queue.failure == nil)
}

@Test func aLossThatLastsReachesWhereTxtWithNoFurtherEvent() {
    let bench = Bench()
    bench.queue.settings.readable = "where.txt"
    bench.add(.lost(Problem(.noSignal, "No sky.")), at: 10)
    #expect(bench.writing?.entries.map(\.readable.count) == [0])
    bench.endWrite(at: 11)
    #expect(bench.deadline == 310)
    bench.turn(at: 309)
    #expect(bench.writing?.lateReadable.count == nil)
    bench.turn(at: 310)
    #expect(bench.writing?.lateReadable.count == 1 && bench.writing?.entries.isEmpty == true)
    bench.endWrite(at: 311)
    #expect(bench.deadline == nil)
}
