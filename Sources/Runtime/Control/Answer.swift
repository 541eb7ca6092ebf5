import Geo
import PinfixChecks
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// What the service says to a request.
///
/// On the socket it is JSON Lines: any `tag`, `region`, `waiting` or `check` records, a `satellite` record for each
/// satellite, and last the `status` record. A request that is refused gets one `error` record instead.
package struct Answer: Equatable, Sendable {
    /// How things stand once the request has been carried out.
    package var status: Status
    /// What `tag` or `change-tag` has stored.
    package var tag: StoredTag?
    /// What a request about a region has done.
    package var region: RegionEdit?
    /// What `check` has found.
    package var findings: [Finding]
    /// The journal's lines that `flush` could not get onto the disk, oldest first and with no line ends.
    package var waitingLines: [ArraySlice<UInt8>] = []

    package init(_ status: Status, tag: StoredTag? = nil, region: RegionEdit? = nil, findings: [Finding] = []) {
        self.status = status
        self.tag = tag
        self.region = region
        self.findings = findings
    }

    package var lines: [UInt8] {
        var buffer = TextBuffer()
        if let tag {
            var record = Record(tag.event)
            if let age = tag.fixAge { record.addSeconds(of: age) }
            record.append(to: &buffer, format: .json)
        }
        region?.record(at: status.time).append(to: &buffer, format: .json)
        for line in waitingLines {
            var record = Record(time: status.time, event: "waiting")
            record["line"] = .text(String(decoding: line, as: UTF8.self))
            record.append(to: &buffer, format: .json)
        }
        for finding in findings { finding.record(at: status.time).append(to: &buffer, format: .json) }
        for satellite in status.satellites { Record(satellite, at: status.time).append(to: &buffer, format: .json) }
        Record(status).append(to: &buffer, format: .json)
        return buffer.bytes
    }

    /// The line that refuses a request.
    package static func line(refusingWith failure: Failure, at time: Timestamp) -> [UInt8] {
        var record = Record(time: time, event: "error")
        record["message"] = .text(failure.cause)
        record["remedy"] = .nonEmpty(failure.remedy)
        record["exit_status"] = .integer(Int(failure.status.rawValue))
        return Array((record.line(.json) + "\n").utf8)
    }
}

/// Puts an answer together from its records.
struct AnswerReader {
    enum Progress {
        case incomplete
        case answer(Answer)
        case refusal(Failure)
        /// The records are not those of this pinfix.
        case invalid
    }

    /// No real answer has this many records. The limit bounds the memory that a wrong peer can make a client use.
    private static let mostRecords: Int = 1000

    private var count: Int = 0
    private var satellites: [Satellite] = []
    private var findings: [Finding] = []
    private var tag: StoredTag?
    private var region: RegionEdit?
    private var waitingLines: [ArraySlice<UInt8>] = []
    private var waitingBytes: Int = 0

    mutating func add(_ record: Record) -> Progress {
        if record.event == "waiting" { return add(waitingLine: record.text("line")) }
        count += 1
        switch record.event {
        case "status":
            guard let status = Status(record, satellites: satellites) else { return .invalid }
            var answer = Answer(status, tag: tag, region: region, findings: findings)
            answer.waitingLines = waitingLines
            return .answer(answer)
        case "error":
            let number = record.integer("exit_status").flatMap(Int32.init(exactly:))
            guard let status = number.flatMap(ExitStatus.init), status != .done, let cause = record.text("message")
            else { return .invalid }
            return .refusal(Failure(status, cause.printable, remedy: record.text("remedy")?.printable))
        case "region": region = RegionEdit(record)
        case "tag": tag = Event(record).map { StoredTag($0, fixAge: record.age) }
        default:
            if let satellite = Satellite(record) { satellites.append(satellite) }
            if let finding = Finding(record) { findings.append(finding) }
        }
        return count < Self.mostRecords ? .incomplete : .invalid
    }

    /// These records do not count towards `mostRecords`. Their size has a limit instead.
    private mutating func add(waitingLine line: String?) -> Progress {
        guard let line else { return .invalid }
        waitingLines.append(ArraySlice(line.utf8))
        waitingBytes += line.utf8.count + 1
        return waitingBytes <= PendingLines.mostBytesUnwritten ? .incomplete : .invalid
    }
}
