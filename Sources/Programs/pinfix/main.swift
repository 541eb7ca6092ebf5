import PinfixOptions
import PinfixSettings

extension Program {
    static let pinfix: Program = Program(
        "pinfix", summary: "Finds where this board is, in words, from a GPS receiver.",
        commands: [
            .run, .once, .track, .start, .stop, .silence, .status, .last, .log, .tag, .region, .decode, .address,
            .index,
            .simulate, .doctor, .setup, .setClock, .export, .map, .trips, .collect, .generate, .upgrade, .usbCopy,
            .cardBoot, .cardMaps, .cardNote,
        ],
        settings: Settings.options)
}

Program.pinfix.main()
