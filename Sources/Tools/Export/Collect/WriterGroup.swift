import PinfixLinux
import PinfixRecords

/// Passes one reading of a journal on to the writers of several files. A writer that fails is dropped, and the others
/// go on.
final class WriterGroup: JourneyWriter {
    /// Is told the name of a file that has failed. If it throws, the whole group fails.
    typealias FailureHandler = (_ name: String, Failure) throws(Failure) -> Void

    private struct Member {
        let name: String
        let writer: any JourneyWriter
    }

    private var members: [Member] = []
    private let handleFailure: FailureHandler

    init(onFailure: @escaping FailureHandler) { handleFailure = onFailure }

    /// The files that are neither finished nor dropped.
    var openNames: [String] { members.map { $0.name } }

    func include(_ writer: any JourneyWriter, as name: String) { members.append(Member(name: name, writer: writer)) }

    var needsTrips: Bool { members.contains { $0.writer.needsTrips } }

    func add(waypoint: PlacedEvent) throws(Failure) {
        try forEachWriter { writer throws(Failure) in try writer.add(waypoint: waypoint) }
    }

    func add(point: PlacedEvent, toTrack number: Int) throws(Failure) {
        try forEachWriter { writer throws(Failure) in try writer.add(point: point, toTrack: number) }
    }

    func endTrack() throws(Failure) { try forEachWriter { writer throws(Failure) in try writer.endTrack() } }

    func add(other: PlacedEvent) throws(Failure) {
        try forEachWriter { writer throws(Failure) in try writer.add(other: other) }
    }

    func add(unknown: Record) throws(Failure) {
        try forEachWriter { writer throws(Failure) in try writer.add(unknown: unknown) }
    }

    func endJournal(trips: [TripList.Listed]) { for member in members { member.writer.endJournal(trips: trips) } }

    /// Each writer is released as soon as it has finished, and with it the room of its temporary files.
    func finish() throws(Failure) {
        while !members.isEmpty {
            let member = members.removeFirst()
            do throws(Failure) { try member.writer.finish() } catch { try handleFailure(member.name, error) }
        }
    }

    private func forEachWriter(_ step: (any JourneyWriter) throws(Failure) -> Void) throws(Failure) {
        for member in members {
            do throws(Failure) { try step(member.writer) } catch {
                members.removeAll { $0.name == member.name }
                try handleFailure(member.name, error)
            }
        }
    }
}
