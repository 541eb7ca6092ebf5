import Glibc
import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let log: Command = Command(
        "log", summary: "Print the journal for people", usage: ["[JOURNAL] [--follow] [--since WHEN]"],
        details: """
            One short line for each outcome, tag, visit and crossing, in local time, as in where.txt.

             pinfix log --since today --follow
            """,
        options: [
            Option("follow", letter: "f", help: "Go on as the journal grows, until Ctrl-C."),
            Option("since", .named("WHEN"), help: "Start here, in local time: today, 2026-12-25 or 2026-12-25T08:00."),
            Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
            Option("all", letter: "a", help: "Print a track's positions too."),
        ],
        settings: ["output"], operandCount: 0...1
    ) { arguments throws(Failure) in
        let path = try Settings(arguments, despiteMistakes: Console.warn).currentJournals(named: arguments.operands)[0]
        var printer = LogPrinter(
            window: try TimeWindow(since: arguments.value("since"), until: arguments.value("until"), isLocal: true),
            withPositions: arguments.has("all"))
        var reader = try JournalReader(path)
        if arguments.has("follow"), (try? Files.status(path))?.kind == .regular { try printer.follow(path) }
        try printer.print(&reader)
        return .done
    }
}

private struct LogPrinter {
    private static let pollMicroseconds: UInt32 = 500_000

    var window: TimeWindow
    let withPositions: Bool
    var output: TextBuffer = TextBuffer()

    mutating func print(_ reader: inout JournalReader) throws(Failure) {
        var damage: (first: DamagedLine, count: Int)?
        while let entry = try reader.next() {
            switch entry {
            case .record(let record): try add(record)
            case .damaged(let line): damage = (damage?.first ?? line, (damage?.count ?? 0) + 1)
            }
        }
        try Console.drain(&output)
        if let (first, count) = damage {
            Console.warn(first.message + (count > 1 ? " \(String(count - 1)) more were damaged too." : ""))
        }
        reader.encodingProblem.map(Console.warn)
    }

    /// Only a signal or a closed output ends it.
    mutating func follow(_ path: String) throws(Failure) -> Never {
        var follower = JournalFollower(path)
        while true {
            while let record = try follower.next() { try add(record) }
            try Console.drain(&output)
            // What comes now is new, whatever time a clock that is not set gives it.
            window.dropStart()
            usleep(Self.pollMicroseconds)
        }
    }

    private mutating func add(_ record: Record) throws(Failure) {
        guard window.contains(record.time), let summary = record.summary(withPositions: withPositions) else { return }
        output.append(Record.readableLine(summary, at: record.time) + "\n")
        try Console.drain(&output, threshold: 4096)
    }
}
