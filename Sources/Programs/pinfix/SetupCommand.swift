import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup
import PinfixText

extension Command {
    static let setup: Command = Command(
        "setup", summary: "Prepare the board's serial port, LED, journal folder and clock",
        usage: [
            "[--wired-led] [--chrony] [--set-clock] [--gpsd] [--usb-copy] [--web] [--yes | --dry-run] [--root DIR]",
            "--undo [--yes | --dry-run] [--root DIR]",
        ],
        details: """
            Switches the header's UART on and takes the login console off it. It also lets the service use whichever \
            of these the settings name: the activity LED, a file outside /var/lib/pinfix, a pipe, the network, chrony.

            It shows its changes and asks first, is safe to repeat, and can be undone.

              sudo pinfix setup
              sudo pinfix setup --usb-copy --dry-run
            """,
        options: [
            Option("wired-led", help: "Show the states on an LED that is wired to the header: on a Pi, to GPIO17."),
            Option("chrony", help: "Give chrony the receiver's time."),
            Option("set-clock", help: "Set the clock from the receiver once at each boot, without chrony."),
            Option("gpsd", help: "Let programs for gpsd on this board, such as cgps, read the position."),
            Option("usb-copy", help: "Copy the journal to any FAT or exFAT stick that is plugged in."),
            Option(
                "web", help: "Serve the live page to a phone, with a random password. It needs the package pinfix-web."),
            Option("yes", letter: "y", help: "Make the changes without asking. Needed when there is no terminal."),
            Option("dry-run", letter: "n", help: "Only show the changes."),
            Option("undo", help: "Take back setup's changes, and keep your own later edits."),
            Option(
                "root", .named("DIR"), help: "Set up the card that is mounted at DIR, using the card's own settings."),
        ],
        settings: ["board", "device", "led", "journal", "config"], leading: ["dry-run", "yes", "undo"]
    ) { arguments throws(Failure) in
        let tree = try Tree(root: arguments.value("root") ?? "/")
        let plan = try makePlan(arguments, in: tree)
        for line in plan.summary + plan.notes.map({ "Note: " + $0 }) { try Console.print(line) }
        if plan.isEmpty {
            try Console.print(arguments.has("undo") ? "There is nothing to undo." : "There is nothing to change.")
            for line in plan.closingAdvice { try Console.print(line) }
            return .done
        }
        if arguments.has("dry-run") {
            try Console.print("Nothing was changed.")
            return .done
        }
        guard try isConfirmed(arguments) else {
            try Console.print("Nothing was changed.")
            return .noFix
        }
        try plan.carryOut()
        for line in plan.closingAdvice { try Console.print(line) }
        try Console.print("Done. The changes take effect when the board next boots: sudo reboot")
        return .done
    }
}

private func makePlan(_ arguments: Arguments, in tree: Tree) throws(Failure) -> Plan {
    let config = arguments.settings.last { $0.name == "config" }?.value
    let sharing = Sharing(
        chrony: arguments.has("chrony"), setClock: arguments.has("set-clock"), gpsd: arguments.has("gpsd"),
        usbCopy: arguments.has("usb-copy"), web: arguments.has("web"), wiredLED: arguments.has("wired-led"),
        otherSettings: config == tree[Settings.defaultPath] ? nil : config)
    if arguments.has("undo") {
        guard !sharing.isWanted else {
            throw Failure(
                .usage,
                "--undo takes back all of setup's changes.",
                remedy: "Run it alone, then set up again what you want to keep.")
        }
        // Undo must work even if the settings cannot be read.
        let board = try? tree.settings(flags: arguments.settings).settings.board
        return try Plan(undoing: tree, boardSetting: board)
    }
    let (settings, problem) = try tree.settings(flags: arguments.settings)
    if let problem { throw problem }
    return try Plan(preparing: tree, for: settings, sharing: sharing)
}

private func isConfirmed(_ arguments: Arguments) throws(Failure) -> Bool {
    if arguments.has("yes") { return true }
    guard Descriptor.standardInput.isTerminal else {
        throw Failure(
            .usage, "Nothing was changed, as there is no terminal to ask on.", remedy: "Add --yes to go ahead.")
    }
    try? Descriptor.standardError.write("Make these changes? [y/N] ")
    var answer = [UInt8](repeating: 0, count: 256)
    let count = (try? Descriptor.standardInput.readWaiting(into: &answer)) ?? 0
    return String(decoding: answer[..<count], as: UTF8.self).trimmed.yesOrNo == true
}
