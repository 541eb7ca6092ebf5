import Geo
import PinfixBoards
import PinfixJournal
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixText

/// One row of the table that drives the flags, the settings file, help, the man page and completion.
struct Setting: Sendable {
    let name: String
    let value: Option.Value
    /// As it would be written in the file, or nil if the setting is unset by default.
    let standard: String?
    let help: String
    /// It throws only `Failure`, which Swift cannot infer for a closure.
    let apply: @Sendable (inout Settings, SettingValue) throws -> Void

    init(
        _ name: String, _ value: Option.Value, _ standard: String?, _ help: String,
        apply: @escaping @Sendable (inout Settings, SettingValue) throws -> Void
    ) {
        self.name = name
        self.value = value
        self.standard = standard
        self.help = help
        self.apply = apply
    }

    var option: Option { Option(name, value, help: help + (standard.map { " Default: \($0)." } ?? "")) }

    static let groups: [(title: String, settings: [Setting])] = [
        ("The receiver", receiver), ("Searching", search), ("Tracking", tracking), ("Files", files),
        ("LED and button", wiring), ("Hooks", hooks), ("Sharing the receiver", sharing),
    ]

    static let all: [Setting] = groups.flatMap { $0.settings }

    static func named(_ name: String) -> Setting? { all.first { $0.name == name } }

    private static let receiver: [Setting] = [
        Setting(
            "device", .named("PATH"), "auto",
            "The receiver's serial port. auto tries USB receivers and the board's UART. Also gpsd://HOST, "
                + "tcp://HOST:PORT, a named pipe, a GNSS device, or - for a live pipe on standard input."
        ) { $0.receiver.device = try $1.device() },
        Setting("baud", .named("RATE"), "auto", "The port's speed. auto tries each rate from 4800 to 460800.") {
            $0.receiver.baud = try $1.baud()
        },
        Setting(
            "replay", .named("FILE"), nil, "Read a saved log in place of a device, at full speed. - is standard input."
        ) { $0.receiver.replay = $1.isWord("") ? nil : $1.path() },
        Setting("no-checksum", .yesOrNo, "no", "Accept sentences that have no checksum.") {
            $0.receiver.acceptsMissingChecksums = try $1.flag()
        },
        Setting(
            "standby", .oneOf(["none", "mtk", "ublox"]), "none",
            "Put the receiver to sleep between searches, with its maker's command."
        ) { $0.receiver.standby = $1.text.yesOrNo == false ? .none : try $1.choice() },
        Setting("start-command", .named("LINE"), nil, "A line to send when the port opens, as modems need. Repeatable.")
        {
            if !$1.isWord("") { $0.receiver.startCommands.append(try $1.modemCommand()) }
        },
        Setting("start-port", .named("PATH"), nil, "The port for those lines, if it is not the receiver's.") {
            $0.receiver.startPort = $1.isOff || $1.isWord("") ? nil : $1.path()
        },
    ]

    private static let sharing: [Setting] = [
        Setting(
            "gpsd-listen", .named("ADDRESS:PORT"), nil,
            "Serve gpsd's protocol there, read-only. Usually localhost:2947."
        ) { $0.gpsdListen = $1.isOff || $1.isWord("") ? nil : try $1.listeningEndpoint() },
        Setting("chrony-socket", .named("PATH"), nil, "Send the time to this SOCK reference clock of chrony's.") {
            $0.chronySocket = $1.isOff || $1.isWord("") ? nil : try $1.socketPath()
        },
    ]

    private static let search: [Setting] = [
        Setting("mode", .oneOf(["once", "track", "significant"]), "once", "What the service does when it is started.") {
            $0.locator.mode = try $1.choice()
        },
        Setting("search-at-boot", .yesOrNo, "yes", "Start without waiting for the button.") {
            $0.searchAtBoot = try $1.flag()
        },
        Setting("accuracy", .named("METRES"), "10", "A fix this accurate ends the search.") {
            $0.locator.accuracy = try $1.metres(0...1e6)
        },
        Setting("uere", .named("METRES"), "5", "The error for each unit of HDOP.") {
            $0.locator.uere = try $1.metres(0.001...1000)
        },
        Setting("timeout", .named("SECONDS"), "60", "How long a search may take.") {
            $0.locator.timeout = try $1.duration(0.001...1e7)
        },
        Setting(
            "cold-start", .named("SECONDS"), "300",
            "How long to keep waiting while satellites are heard but give no good fix."
        ) { $0.locator.coldStart = try $1.duration(0...1e7) },
        Setting("warm-up", .named("SECONDS"), "60", "The longest wait for a starting receiver to stop drifting.") {
            $0.locator.warmUp = try $1.duration(0...1e7)
        },
    ]

    private static let tracking: [Setting] = [
        Setting(
            "distance-filter", .named("METRES"), "10", "The move that earns a position record. 0 reports every epoch."
        ) { $0.locator.distanceFilter = try $1.metres(0...2e7) },
        Setting("track-accuracy", .named("METRES"), "50", "Fixes less accurate than this are not tracked.") {
            $0.locator.trackAccuracy = try $1.metres(0.001...1e6)
        },
        Setting("interval", .named("SECONDS"), "300", "The time between searches in mode significant.") {
            $0.locator.interval = try $1.duration(0.1...1e7)
        },
        Setting("significant-distance", .named("METRES"), "500", "The move that counts in mode significant.") {
            $0.locator.significantDistance = try $1.metres(0...2e7)
        },
        Setting(
            "activity", .oneOf(["other", "walking", "cycling", "driving"]), "other",
            "Sets how long a standstill lasts before tracking pauses."
        ) { $0.locator.activity = try $1.choice() },
        Setting("auto-pause", .yesOrNo, "yes", "Pause tracking while standing still.") {
            $0.locator.autoPause = try $1.flag()
        },
        Setting("heartbeat", .named("SECONDS"), "0", "Write a position at least this often while tracking. 0 is off.") {
            $0.locator.heartbeat = $1.isOff ? .zero : try $1.duration(0...1e7)
        },
        Setting("defer-distance", .named("METRES"), "0", "Hold positions in memory for this much travel. 0 is off.") {
            $0.locator.deferDistance = $1.isOff ? Metres(0) : try $1.metres(0...2e7)
        },
        Setting("defer-time", .named("SECONDS"), "0", "Hold positions in memory for this long. 0 is off.") {
            $0.locator.deferTime = $1.isOff ? .zero : try $1.duration(0...1e7)
        },
        Setting("heading-filter", .named("DEGREES"), "none", "The turn that earns a heading record.") {
            $0.locator.headingFilter = $1.isOff ? nil : try $1.degrees(0...180)
        },
        Setting(
            "declination", .named("DEGREES"), "none",
            "Magnetic variation, east positive, for a receiver that states none."
        ) { $0.locator.declination = $1.isOff ? nil : try $1.degrees(-180...180, positive: "e", negative: "w") },
    ]

    private static let files: [Setting] = [
        Setting("output", .named("FILE"), "/var/lib/pinfix/fixes.log", "The journal.") { $0.journal.path = $1.path() },
        Setting("format", .oneOf(["text", "json"]), "text", "The form of the records that are written.") {
            $0.journal.format = try $1.choice()
        },
        Setting(
            "rotate-size", .named("SIZE"), "64MB", "The size past which the journal moves to a dated name. 0 is never."
        ) {
            let size = $1.isOff ? 0 : try $1.bytes()
            // 64 is likelier to mean MB than bytes, and with 'keep' the wrong guess would delete nearly everything.
            $0.journal.ambiguousSize = (1..<4096).contains(size) && $1.text.last?.isLetter == false ? size : nil
            $0.journal.rotateSize = $0.journal.ambiguousSize == nil ? size : 0
        },
        Setting("keep", .named("COUNT"), "all", "How many rotated journals to keep.") {
            $0.journal.keep = $1.isWord("all") ? nil : try $1.count(0...1_000_000)
        },
        Setting(
            "readable", .named("FILE"), "auto",
            "A second file, for people, or none. auto is where.txt beside the journal."
        ) {
            $0.readable = $1.sideFile()
        },
        Setting(
            "latest", .named("FILE"), "auto",
            "The newest position as JSON, or none. auto is latest.json beside the socket."
        ) { $0.latest = $1.sideFile() },
        Setting("index", .named("PATH"), "/var/lib/pinfix/maps", "An address index, or a folder of them. Repeatable.") {
            $0.namedIndexes.append($1.path())
        },
        Setting("socket", .named("PATH"), "/run/pinfix/control", "The service's control socket.") {
            $0.socket = $1.path()
        },
    ]

    private static let wiring: [Setting] = [
        Setting("board", .named("NAME"), "auto", "The kind of board: auto, none, a name, or a board file.") {
            $0.board = $1.path()
        },
        Setting("gpio-chip", .named("LABEL"), "auto", "The GPIO chip, by label or path.") {
            $0.panel.gpioChip = $1.isWord("auto") ? nil : $1.text
        },
        Setting(
            "led", .named("LINE"), "auto",
            "The LED's GPIO line, activity for the board's own LED, or none. On a Pi, auto is 17."
        ) { $0.panel.led = try $1.line(forLED: true) },
        Setting("led-searching", .named("LINE"), nil, "An LED of its own for searching.") {
            $0.panel.ledSearching = try $1.line(forLED: true)
        },
        Setting("led-done", .named("LINE"), nil, "An LED of its own for done and tracking.") {
            $0.panel.ledDone = try $1.line(forLED: true)
        },
        Setting("led-error", .named("LINE"), nil, "An LED of its own for errors.") {
            $0.panel.ledError = try $1.line(forLED: true)
        },
        Setting("led-active-low", .yesOrNo, "no", "The LEDs light when their lines are low.") {
            $0.panel.ledActiveLow = try $1.flag()
        },
        Setting("button", .named("LINE"), "auto", "The button's GPIO line, or none. On a Pi, auto is 27.") {
            $0.panel.button = try $1.line(forLED: false)
        },
        Setting("button-active-low", .yesOrNo, "yes", "The button connects its line to ground.") {
            $0.panel.buttonActiveLow = try $1.flag()
        },
        Setting("power-line", .named("LINE"), nil, "A GPIO line that switches the receiver's enable pin.") {
            $0.panel.powerLine = try $1.line(forLED: false)
        },
        Setting("power-active-low", .yesOrNo, "no", "The receiver is on while that line is low.") {
            $0.panel.powerActiveLow = try $1.flag()
        },
    ]

    private static let hooks: [Setting] = [
        Setting(
            "on-event", .named("PROGRAM"), nil,
            "A program to run for each event, with any arguments. No shell is involved. Repeatable."
        ) { if !$1.isWord("") { $0.hooks.commands.append(try $1.command()) } },
        Setting("hook-events", .named("EVENTS"), "all", "The events that run it, such as: fix, enter, exit.") {
            $0.hooks.events = try $1.events()
        },
        Setting("hook-timeout", .named("SECONDS"), "10", "How long it may run before it is killed.") {
            $0.hooks.timeLimit = try $1.duration(0.01...3600)
        },
    ]
}
