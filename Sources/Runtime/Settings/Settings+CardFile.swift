import PinfixText

extension Settings {
    private static let cardGroups: [(title: String, keys: [String])] = [
        (
            "Reading the results",
            ["time-zone", "usb-copy", "web-password", "hotspot", "hotspot-password", "hotspot-country", "units"]
        ),
        ("What the box does", ["mode", "search-at-boot", "accuracy", "activity"]),
        ("Wiring", ["device", "baud", "led", "button", "buzzer"]),
        ("Other programs and files", ["gpsd-listen", "on-event", "output"]),
    ]

    /// For these settings, the usual help names something that the card lacks, or leaves out what only the card has.
    private static let cardHelp: [String: String] = [
        "device":
            "The receiver. 'auto' tries USB and the header's UART. It may also be tcp://HOST:PORT or gpsd://HOST.",
        "gpsd-listen": "The address at which apps that are written for gpsd can read the position, with no password.",
        "on-event": "A hook: a shell script on this card, to be run for each event. Repeatable.",
        "output": "The journal, if it is not to be kept in the box. This path is on a USB stick that is named LOG.",
    ]

    /// Someone who removes the # before one of these means to change the default.
    private static let cardExamples: [String: String] = [
        "time-zone": "Europe/Vaduz", "usb-copy": "yes", "led": "GPIO17", "buzzer": "GPIO22",
        "gpsd-listen": "0.0.0.0:2947", "on-event": "my-hook.sh", "output": "/media/LOG/fixes.log",
    ]

    /// The card's pinfix.conf, in which the common settings are explained and commented out. Its lines end in CRLF.
    package static var cardFile: String {
        var lines = [
            "# Settings for pinfix. To change one, remove the # before it and edit the value.",
            "# Save the file, eject the card and start the box. Every other setting in",
            "# pinfix's manual works here too. If the LED flashes five times, there is a",
            "# mistake: PROBLEMS.txt on this card then says which.",
        ]
        for group in cardGroups {
            lines += ["", "### \(group.title)"]
            for key in group.keys {
                lines += Setting.named(key)?.commentedLines(help: cardHelp[key], example: cardExamples[key]) ?? []
            }
        }
        lines += ["", "### Regions", "", "#[region home]", "#lat = 47.1393", "#lon = 9.5225", "#radius = 100"]
        return lines.map { $0 + "\r\n" }.joined()
    }
}
