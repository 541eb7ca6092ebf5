import Geo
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
            Prints a short line in local time for each search, fix, tag, stop, region crossing, alarm and warning. \
            With no JOURNAL it reads the service's; - is standard input.

              pinfix log --since today --follow
            """,
        options: [
            Option("follow", letter: "f", help: "Keep printing new records as they are written, until Ctrl-C."),
            Option("all", letter: "a", help: "Print a track's positions, and its brief losses and pauses too."),
        ] + TimeWindow.options,
        settings: ["journal", "units"], leading: ["follow", "since", "all"], operandCount: 0...1
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        let (paths, waiting) = settings.currentJournals(named: arguments.operands)
        let path = paths[0]
        let today = Today(journals: paths, waiting: waiting)
        let window = try TimeWindow(arguments, today: today)
        var printer = LogPrinter(
            window: window, printsAll: arguments.has("all"), thisYear: today.year, units: settings.units)
        if arguments.has("follow"), (try? Files.status(path))?.kind == .regular {
            // This also reports a journal that is unreadable, before --follow would wait for it.
            try JournalReader(path).warnings.forEach(Console.warn)
            waiting.belonging(to: path).warning(areIncluded: false).map(Console.warn)
            try printer.follow(path)
        }
        LocalTime.keepZone()
        var reader = try JournalReader(path, from: window.start, waiting: waiting)
        try printer.print(&reader)
        return .done
    }
}

private struct LogPrinter {
    private static let pollMicroseconds: UInt32 = 500_000
    /// Output is written once this many bytes have gathered.
    private static let chunkSize: Int = 4096

    private var window: TimeWindow
    private let thisYear: Int?
    private let units: Units
    /// Nil if every event is printed.
    private var digest: Digest?
    /// The newest position of a track that has not been stopped, unless it or a later place has had a line.
    private var unprintedPosition: Record?
    private var output: TextBuffer = TextBuffer()

    init(window: TimeWindow, printsAll: Bool, thisYear: Int?, units: Units) {
        self.window = window
        self.thisYear = thisYear
        self.units = units
        digest = printsAll ? nil : Digest()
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
        try printEnd()
        if let firstDamaged {
            let others = damagedCount > 1 ? " \(String(damagedCount - 1)) more were damaged too." : ""
            Console.warn(firstDamaged.message + others)
        }
        reader.warnings.forEach(Console.warn)
    }

    /// Runs until a signal ends the program, or its output is closed.
    mutating func follow(_ path: String) throws(Failure) -> Never {
        var follower = JournalFollower(path, from: window.start)
        while let record = try follower.next() { try add(record) }
        // A pause or a loss that the journal ends with may have begun long ago, so it is not held back.
        try append(digest?.release() ?? [])
        while true {
            while let record = try follower.next() { try add(record) }
            try append(digest?.release(at: Instant(sinceStart: Clocks.monotonic)) ?? [])
            try Console.drain(&output)
            // Records that arrive from now on are new, so print them even if an unset clock dates them before --since.
            window.dropStart()
            usleep(Self.pollMicroseconds)
        }
    }

    private mutating func add(_ record: Record) throws(Failure) {
        guard window.contains(record.time) else {
            // The window's last position is not the last one known.
            if unprintedPosition != nil, record.locatesReceiver { unprintedPosition = nil }
            return
        }
        // Most records are positions. Those that will not be printed need not be decoded.
        if record.name == .position, digest?.needsPosition == false {
            unprintedPosition = record
            return
        }
        guard let event = Event(record) else { return }
        guard let lines = digest?.take(event) else { return try append([ReadableLine(event)].compactMap { $0 }) }
        if event.name == .position, lines.isEmpty {
            unprintedPosition = record
        } else if event.place != nil || event.name == .stopped {
            unprintedPosition = nil
        }
        try append(lines)
    }

    private mutating func printEnd() throws(Failure) {
        try append(digest?.release() ?? [])
        // A stop gets its `visit` only when it ends. So only this line shows where a van was last switched off.
        if let record = unprintedPosition, let event = Event(record), let line = ReadableLine(lastPosition: event) {
            try append([line])
        }
        try Console.drain(&output)
    }

    private mutating func append(_ lines: [ReadableLine]) throws(Failure) {
        for line in lines { output.append(line.text(thisYear: thisYear, units: units) + "\n") }
        try Console.drain(&output, threshold: Self.chunkSize)
    }
}
