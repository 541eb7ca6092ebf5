import Geo
import Geocoder
import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixText

// Every setting. In each closure, $0 is the settings and $1 is the value that the user wrote.
extension Setting {
    static let groups: [(title: String, settings: [Setting])] = [
        ("The receiver", receiver), ("Searching", search), ("Tracking", tracking), ("Files", files),
        ("LED and button", wiring), ("Hooks", hooks), ("Sharing the receiver", sharing),
    ]

    /// The defaults are the initial values of the settings' own properties. The table only shows them.
    private static let defaults: Settings = Settings()

    private static let receiver: [Setting] = [
        Setting(
            "device", .named("PATH"), default: defaults.receiver.device ?? "auto",
            help: "The receiver's serial port. 'auto' tries USB receivers and the board's UART. It may also be "
                + "gpsd://HOST, tcp://HOST:PORT, a named pipe, a GNSS device, or - for a live stream on standard input."
        ) { $0.receiver.device = try $1.device() },
        Setting(
            "baud", .named("RATE"), default: defaults.receiver.baud?.written ?? "auto",
            help: "The speed of the serial port. 'auto' tries each rate from 4800 to 460800."
        ) { $0.receiver.baud = try $1.baud() },
        Setting(
            "replay", .named("FILE"),
            help: "A recorded log to read, at full speed, in place of a receiver. - means standard input."
        ) { $0.receiver.replay = $1.isEmpty ? nil : $1.path() },
        Setting(
            "no-checksum", .yesOrNo, default: defaults.receiver.acceptsMissingChecksums,
            help: "Accept NMEA sentences that have no checksum."
        ) { $0.receiver.acceptsMissingChecksums = try $1.flag() },
        Setting(
            "standby", .oneOf(["none", "mtk", "ublox"]), default: defaults.receiver.standby.rawValue,
            help: "Put the receiver to sleep between searches, with the command for this kind of chip."
        ) { $0.receiver.standby = $1.text.yesOrNo == false ? .none : try $1.choice() },
        Setting(
            "start-command", .named("LINE"),
            help: "A command to send when the port opens, such as the AT command that turns on a modem's GPS. "
                + "Repeatable."
        ) { if !$1.isEmpty { $0.receiver.startCommands.append(try $1.modemCommand()) } },
        Setting(
            "start-port", .named("PATH"),
            help: "The port to which start-command is sent, if it is not the receiver's own port."
        ) { $0.receiver.startPort = $1.isOff || $1.isEmpty ? nil : $1.path() },
    ]

    private static let search: [Setting] = [
        Setting(
            "mode", .oneOf(["once", "track", "significant"]), default: defaults.locator.mode.rawValue,
            help: "What the service does when it is started: take one fix, record a track, or search at intervals "
                + "and record only long moves."
        ) { $0.locator.mode = try $1.choice() },
        Setting(
            "search-at-boot", .yesOrNo, default: defaults.searchAtBoot,
            help: "Start as soon as the service runs, without waiting for the button."
        ) { $0.searchAtBoot = try $1.flag() },
        Setting(
            "accuracy", .named("METRES"), default: defaults.locator.accuracy,
            help: "A search ends as soon as it has a fix that is at least this accurate."
        ) { $0.locator.accuracy = try $1.metres(0...1e6) },
        Setting(
            "uere", .named("METRES"), default: defaults.locator.uere,
            help: "The user equivalent range error. The accuracy of a fix starts from its HDOP times this distance."
        ) { $0.locator.uere = try $1.metres(0.001...1000) },
        Setting(
            "timeout", .named("SECONDS"), default: defaults.locator.timeout,
            help: "How long a search may take. It then ends with its best fix, or with an error."
        ) { $0.locator.timeout = try $1.duration(0.001...1e7) },
        Setting(
            "cold-start", .named("SECONDS"), default: defaults.locator.coldStart,
            help: "How long a search may take if the receiver hears satellites but has no good fix yet, as happens "
                + "after it has been without power."
        ) { $0.locator.coldStart = try $1.duration(0...1e7) },
        Setting(
            "warm-up", .named("SECONDS"), default: defaults.locator.warmUp,
            help: "The longest time to wait for the position to stop drifting after the receiver has started. "
                + "0 turns the wait off."
        ) { $0.locator.warmUp = try $1.duration(0...1e7) },
    ]

    private static let tracking: [Setting] = [
        Setting(
            "distance-filter", .named("METRES"), default: defaults.locator.distanceFilter,
            help: "The minimum distance between two position records. With 0, every usable fix is written."
        ) { $0.locator.distanceFilter = try $1.metres(0...2e7) },
        Setting(
            "track-accuracy", .named("METRES"), default: "auto",
            help: "A fix that is less accurate than this is left out of the track. 'auto' means "
                + "\(defaults.locator.trackAccuracy.written) m, and also leaves out fixes from three satellites or fewer."
        ) { settings, value throws(Failure) in
            let limit = value.isWord("auto") ? nil : try value.metres(0.001...1e6)
            settings.locator.trackAccuracy = limit ?? defaults.locator.trackAccuracy
            settings.locator.tracksWeakFixes = limit != nil
        },
        Setting(
            "interval", .named("SECONDS"), default: defaults.locator.interval,
            help: "In mode 'significant', the time between two searches."
        ) { $0.locator.interval = try $1.duration(0.1...1e7) },
        Setting(
            "significant-distance", .named("METRES"), default: defaults.locator.significantDistance,
            help: "In mode 'significant', how far the receiver must have moved for a new position to be written."
        ) { $0.locator.significantDistance = try $1.metres(0...2e7) },
        Setting(
            "activity", .oneOf(["other", "walking", "cycling", "driving"]), default: defaults.locator.activity.rawValue,
            help: "How you travel. It decides how long the receiver must stand still before tracking pauses."
        ) { $0.locator.activity = try $1.choice() },
        Setting(
            "auto-pause", .yesOrNo, default: defaults.locator.autoPause,
            help: "Pause tracking while the receiver stands still."
        ) { $0.locator.autoPause = try $1.flag() },
        Setting(
            "heartbeat", .named("SECONDS"), default: defaults.locator.heartbeat,
            help: "While tracking, write a position at least this often, even if the receiver has not moved. "
                + "0 turns this off."
        ) { $0.locator.heartbeat = $1.isOff ? .zero : try $1.duration(0...1e7) },
        Setting(
            "defer-distance", .named("METRES"), default: defaults.locator.deferDistance,
            help: "Keep positions in memory, and write them together after this much travel. 0 turns this off."
        ) { $0.locator.deferDistance = $1.isOff ? Metres(0) : try $1.metres(0...2e7) },
        Setting(
            "defer-time", .named("SECONDS"), default: defaults.locator.deferTime,
            help: "Keep positions in memory, and write them together after this much time. 0 turns this off."
        ) { $0.locator.deferTime = $1.isOff ? .zero : try $1.duration(0...1e7) },
        Setting(
            "heading-filter", .named("DEGREES"), default: defaults.locator.headingFilter?.written ?? "none",
            help: "Write a heading record each time the heading has changed by this angle. 'none' writes none."
        ) { $0.locator.headingFilter = $1.isOff ? nil : try $1.degrees(0...180) },
        Setting(
            "declination", .named("DEGREES"), default: defaults.locator.declination?.written ?? "none",
            help: "The angle from true north to magnetic north, with east positive. It is used only if the receiver "
                + "does not report one."
        ) { $0.locator.declination = $1.isOff ? nil : try $1.degrees(along: .longitude) },
        Setting(
            "snooze", .named("SECONDS"), default: defaults.locator.snooze,
            help: "How long a silenced alarm stays silent while its cause remains. A new cause sounds at once."
        ) { $0.locator.snooze = try $1.duration(0.1...86_400) },
    ]

    private static let files: [Setting] = [
        Setting(
            "output", .named("FILE"), default: defaults.output,
            help: "The journal: the file to which each record is appended."
        ) { $0.journal.path = $1.path() },
        Setting(
            "format", .oneOf(["text", "json"]), default: defaults.format.rawValue,
            help: "Whether records are written as key=value text or as JSON."
        ) { $0.journal.format = try $1.choice() },
        Setting(
            "units", .oneOf(Units.allCases.map { $0.rawValue }), default: defaults.units.rawValue,
            help: "The units of distances and speeds in what people read: where.txt, log, trips, status and the map. "
                + "Records stay in metres."
        ) { $0.journal.units = try $1.choice() },
        Setting(
            "rotate-size", .named("SIZE"), default: defaults.journal.rotateSize.writtenAsSize,
            help: "When the journal reaches this size, it is renamed with the date and a new one is begun. "
                + "0 turns this off."
        ) { try $0.journal.setRotateSize($1) },
        Setting(
            "keep", .named("COUNT"), default: defaults.journal.keep?.written ?? "all",
            help: "How many of the renamed journals to keep. Older ones are deleted."
        ) { $0.journal.keep = $1.isWord("all") ? nil : try $1.count(0...1_000_000) },
        Setting(
            "readable", .named("FILE"), default: defaults.readable,
            help: "Where to write a human-readable summary of the journal. 'auto' means where.txt in the journal's "
                + "folder, and 'none' turns it off."
        ) { $0.readable = $1.sideFile() },
        Setting(
            "latest", .named("FILE"), default: defaults.latest,
            help: "Where to keep the newest position as JSON, for scripts. 'auto' means latest.json in the control "
                + "socket's folder, and 'none' turns it off."
        ) { $0.latest = $1.sideFile() },
        Setting(
            "index", .named("PATH"), default: Settings.defaultIndex,
            help: "An address index, or a folder of them. Repeatable."
        ) { $0.namedIndexes.append($1.path()) },
        Setting(
            "socket", .named("PATH"), default: defaults.socket,
            help: "The control socket, through which commands reach the service."
        ) { $0.socket = $1.path() },
    ]

    private static let wiring: [Setting] = [
        Setting(
            "board", .named("NAME"), default: defaults.board,
            help: "The kind of board, which decides the default UART and GPIO lines. It is 'auto', 'none', the name "
                + "of a board, or the path of a board file."
        ) { $0.board = $1.path() },
        Setting(
            "gpio-chip", .named("LABEL"), default: defaults.panel.gpioChip ?? "auto",
            help: "The GPIO chip that has the lines for the LEDs and the button, by its label or its path."
        ) { $0.panel.gpioChip = $1.isWord("auto") ? nil : $1.text },
        Setting(
            "led", .named("LINE"), default: defaults.panel.led?.written ?? "auto",
            help: "The GPIO line of a wired LED, such as GPIO17, or 'none'. 'activity' is the board's own LED, and on "
                + "a Pi so is 'auto'."
        ) { $0.panel.led = try $1.line(forLED: true) },
        Setting(
            "led-searching", .named("LINE"), help: "The GPIO line of a separate LED that shows a search."
        ) { $0.panel.ledSearching = try $1.line(forLED: true) },
        Setting(
            "led-done", .named("LINE"), help: "The GPIO line of a separate LED that shows a fix or a running track."
        ) { $0.panel.ledDone = try $1.line(forLED: true) },
        Setting(
            "led-error", .named("LINE"), help: "The GPIO line of a separate LED that shows errors."
        ) { $0.panel.ledError = try $1.line(forLED: true) },
        Setting(
            "led-active-low", .yesOrNo, default: defaults.panel.ledActiveLow,
            help: "Whether the LEDs are wired to light when their lines are low."
        ) { $0.panel.ledActiveLow = try $1.flag() },
        Setting(
            "button", .named("LINE"), default: defaults.panel.button?.written ?? "auto",
            help: "The GPIO line of the button, or 'none'. On a Pi, 'auto' means 27."
        ) { $0.panel.button = try $1.line(forLED: false) },
        Setting(
            "button-active-low", .yesOrNo, default: defaults.panel.buttonActiveLow,
            help: "Whether pressing the button connects its line to ground."
        ) { $0.panel.buttonActiveLow = try $1.flag() },
        Setting(
            "buzzer", .named("LINE"), help: "The GPIO line of a buzzer, which is on while any alarm is unsilenced."
        ) { $0.panel.buzzer = try $1.line(forLED: false) },
        Setting(
            "buzzer-active-low", .yesOrNo, default: defaults.panel.buzzerActiveLow,
            help: "Whether the buzzer sounds while its line is low."
        ) { $0.panel.buzzerActiveLow = try $1.flag() },
        Setting(
            "power-line", .named("LINE"),
            help: "The GPIO line that is wired to the receiver's enable pin, to switch it off between searches."
        ) { $0.panel.powerLine = try $1.line(forLED: false) },
        Setting(
            "power-active-low", .yesOrNo, default: defaults.panel.powerActiveLow,
            help: "Whether the receiver is on while power-line is low."
        ) { $0.panel.powerActiveLow = try $1.flag() },
    ]

    private static let hooks: [Setting] = [
        Setting(
            "on-event", .named("PROGRAM"),
            help: "A hook: a program to run for each event, followed by any arguments. It is run directly, not by a "
                + "shell. Repeatable, up to \(String(HookSettings.mostHooks)) times."
        ) { if !$1.isEmpty { try $0.hooks.add(try $1.command()) } },
        Setting(
            "hook-events", .named("EVENTS"),
            default: defaults.hooks.events?.map { $0.rawValue }.joined(separator: ", ") ?? "all",
            help: "The events for which the hooks are run, such as: fix, enter, exit."
        ) { $0.hooks.events = try $1.events() },
        Setting(
            "hook-timeout", .named("SECONDS"), default: defaults.hooks.timeLimit,
            help: "How long a hook may run before it is killed."
        ) { $0.hooks.timeLimit = try $1.duration(0.01...3600) },
    ]

    private static let sharing: [Setting] = [
        Setting(
            "gpsd-listen", .named("ADDRESS:PORT"),
            help: "The address at which programs written for gpsd can read the position. Usually localhost:2947."
        ) { $0.gpsdListen = $1.isOff || $1.isEmpty ? nil : try $1.listeningEndpoint() },
        Setting(
            "chrony-socket", .named("PATH"),
            help: "The socket of a SOCK reference clock in chrony's settings. The receiver's time is sent to it."
        ) { $0.chronySocket = $1.isOff || $1.isEmpty ? nil : try $1.socketPath() },
    ]
}

extension JournalSettings {
    /// A small number with no unit, such as 64, probably means megabytes. If it were taken as bytes, `keep` would
    /// delete nearly the whole journal. So rotation is turned off, and the service warns of it.
    fileprivate mutating func setRotateSize(_ value: SettingValue) throws {
        let size = value.isOff ? 0 : try value.bytes()
        let hasUnit = value.text.last?.isLetter == true
        let isAmbiguous = (1..<4096).contains(size) && !hasUnit
        ambiguousSize = isAmbiguous ? size : nil
        rotateSize = isAmbiguous ? 0 : size
    }
}
