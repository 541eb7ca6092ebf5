import Geo

extension Satellite {
    /// From this strength on, in dB-Hz, a signal is good.
    package static let goodStrength: Int = 35
    /// Below this strength, in dB-Hz, a signal is poor.
    package static let fairStrength: Int = 25

    /// The letter that the RINEX format gives to each system.
    private static let letters: [System: String] = [
        .gps: "G", .glonass: "R", .galileo: "E", .beidou: "C", .qzss: "J", .navic: "I", .sbas: "S",
    ]

    /// The system's letter and the satellite's number, such as G05.
    package var label: String {
        let letter = Self.letters[system] ?? "X"
        let digits = number < 10 ? "0" + String(number) : String(number)
        return letter + digits
    }

    var ink: Style.Ink {
        switch strength {
        case Self.goodStrength...: .green
        case Self.fairStrength...: .yellow
        case 1...: .red
        default: .faint
        }
    }

    /// The symbol that shows whether the satellite is used for the fix, only heard, or silent.
    func mark(in style: Style) -> Character {
        if isUsed { return style.glyph("●", or: "*") }
        if strength > 0 { return style.glyph("○", or: "o") }
        return "x"
    }
}
