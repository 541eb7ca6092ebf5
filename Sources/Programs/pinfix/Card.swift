import PinfixCard
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup

// The card image runs these three commands at each boot.
extension Command {
    static let cardBoot: Command = Command(
        "card-boot", summary: "Turn the card's settings into what systemd and udev need, in /run", options: [root],
        isHidden: true
    ) { arguments throws(Failure) in
        try CardBoot.run(in: try tree(arguments)).forEach(Console.warn)
        return .done
    }

    static let cardMaps: Command = Command(
        "card-maps", summary: "Index each new extract on the card", options: [root], settings: ["socket"],
        isHidden: true
    ) { arguments throws(Failure) in
        let tree = try tree(arguments)
        var keeper = MapKeeper(settings: try tree.settings(flags: arguments.settings).settings, root: tree.prefix)
        try keeper.run()
        return .done
    }

    static let cardNote: Command = Command(
        "card-note", summary: "Write the service's mistakes into PROBLEMS.txt on the card", options: [root],
        settings: ["socket"], isHidden: true
    ) { arguments throws(Failure) in
        let tree = try tree(arguments)
        try NoteWriter(settings: try tree.settings(flags: arguments.settings).settings, root: tree.prefix).run()
        return .done
    }

    private static let root: Option = Option("root", .named("DIR"), help: "Work on the system that is mounted here.")

    private static func tree(_ arguments: Arguments) throws(Failure) -> Tree {
        try Tree(root: arguments.value("root") ?? "/")
    }
}
