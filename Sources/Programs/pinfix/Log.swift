import Glibc
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let log: Command = Command(
        "log", summary: "Print the journal for people", usage: ["[JOURNAL] [--follow] [--since WHEN]"],
        details: """
            Prints a short line in local time for each search, fix, tag, visit, region crossing, alarm and warning. \
            With no JOURNAL it reads the service's; - is standard input.

             pinfix log --since today --follow
            """,
        options: [
            Option("follow", letter: "f", help: "Keep printing new records as they are written, until Ctrl-C."),
            Option("since", .named("WHEN"), help: "Start here, in local time: today, 2026-12-25 or 2026-12-25T08:00."),
            Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
            Option("all", letter: "a", help: "Print a track's positions too."),
        ],
        settings: ["output"], operandCount: 0...1
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        let path = settings.currentJournals(named: arguments.operands)[0]
        let window = try TimeWindow(since: arguments.value("since"), until: arguments.value("until"), isLocal: true)
        var printer = LogPrinter(window: window, withPositions: arguments.has("all"))
        // This also reports a journal that is missing or unreadable before --follow would wait for it.
        var reader = try JournalReader(path, from: window.start)
        if arguments.has("follow"), (try? Files.status(path))?.kind == .regular {
            reader.warnings.forEach(Console.warn)
            try printer.follow(path)
        }
        try printer.print(&reader)
        return .done
    }
}

private struct LogPrinter {
    private static let pollMicroseconds: UInt32 = 500_000
    /// Output is written once this many bytes have gathered.
    private static let chunkSize: Int = 4096

    private var window: TimeWindow
    private let withPositions: Bool
    private let thisYear: Int? = LocalTime.now?.year
    private var output: TextBuffer = TextBuffer()

    init(window: TimeWindow, withPositions: Bool) {
        self.window = window
        self.withPositions = withPositions
    }

    mutating func print(_ reader: inout JournalReader) throws(Failure) {
        var firstDamaged: DamagedLine?
        var damagedCount = 0
        while let entry = try reader.next() {
            switch entry {
            case .record(let record):
                try add(record)
            case .damaged(let line):
                firstDamaged = firstDamaged ?? line
                damagedCount += 1
            }
        }
        try Console.drain(&output)
        if let firstDamaged {
            let others = damagedCount > 1 ? " \(String(damagedCount - 1)) more were damaged too." : ""
            Console.warn(firstDamaged.message + others)
        }
        reader.warnings.forEach(Console.warn)
    }

    /// Runs until a signal ends the program, or its output is closed.
    mutating func follow(_ path: String) throws(Failure) -> Never {
        var follower = JournalFollower(path, from: window.start)
        while true {
            while let record = try follower.next() { try add(record) }
            try Console.drain(&output)
            // Records that arrive from now on are new, so print them even if an unset clock dates them before --since.
            window.dropStart()
            usleep(Self.pollMicroseconds)
        }
    }

    private mutating func add(_ record: Record) throws(Failure) {
        // Most records are positions. Those that will not be printed need not be decoded.
        guard window.contains(record.time), withPositions || record.name != .position else { return }
        guard let event = Event(record), let line = ReadableLine(event, withPositions: withPositions) else { return }
        output.append(line.text(thisYear: thisYear) + "\n")
        try Console.drain(&output, threshold: Self.chunkSize)
    }
}
