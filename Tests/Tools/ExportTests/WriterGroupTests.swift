import PinfixLinux
import Testing

@testable import PinfixExport

/// Counts its tracks, and has room for only `room` of them.
private final class Writer: JourneyWriter {
    let room: Int
    var tracks = 0
    var isFinished = false

    init(room: Int) { self.room = room }

    func add(waypoint: PlacedEvent) {}
    func add(point: PlacedEvent, toTrack number: Int) {}
    func finish() { isFinished = true }

    func endTrack() throws(Failure) {
        tracks += 1
        if tracks > room { throw Failure(.inputOutput, "No room.") }
    }
}

@Test func aWriterThatFailsIsDroppedAndTheOthersFinish() throws {
    var failed: [String] = []
    let group = WriterGroup { name, _ in failed.append(name) }
    let writers = [Writer(room: 9), Writer(room: 1), Writer(room: 9)]
    for (writer, name) in zip(writers, ["a", "b", "c"]) { group.include(writer, as: name) }
    for _ in 0..<3 { try group.endTrack() }
    #expect(group.openNames == ["a", "c"])
    try group.finish()
    #expect(failed == ["b"])
    #expect(writers.map { $0.tracks } == [3, 2, 3])
    #expect(writers.map { $0.isFinished } == [true, false, true])
}
