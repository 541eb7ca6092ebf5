import PinfixLinux
import PinfixText

/// The value of a setting such as `led` or `button`: a GPIO line, the board's own LED, or nothing.
package enum LineSpec: Hashable, Sendable {
    /// Written `none`.
    case unused
    /// The board's own LED.
    case activity
    /// If `chip` is nil, the line is on the chip that `gpio-chip` or the board file names.
    case line(chip: String?, offset: UInt16)

    /// Reads `17`, `GPIO17`, `chip:17` or `none`, and `activity` too if it is for an LED.
    package init(_ text: String, forLED: Bool) throws(Failure) {
        let word = text.trimmed.asciiLowercased
        if ["none", "no", "off"].contains(word) {
            self = .unused
            return
        }
        if word == "activity" || word == "act" {
            guard forLED else {
                throw Failure(.settings, "Only an LED can be 'activity'.", remedy: "Name a GPIO line, as in 27.")
            }
            self = .activity
            return
        }
        let colon = text.utf8.lastIndex(of: UInt8(ascii: ":"))
        let chip = colon.map { String(decoding: text.utf8[..<$0], as: UTF8.self).trimmed }
        let number = colon.map { String(decoding: text.utf8[$0...].dropFirst(), as: UTF8.self) } ?? text
        guard let offset = Self.offset(in: number), chip != "" else {
            let forms = ["17", "GPIO17", "CHIP:17", "none"] + (forLED ? ["activity"] : [])
            let caution = word.hasPrefix("pin") ? " Use the GPIO number: a Pi's pin 11 is GPIO17." : ""
            throw Failure(
                .settings, "\(text.cited) is not a GPIO line.", remedy: "Write \(forms.alternatives).\(caution)")
        }
        self = .line(chip: chip, offset: offset)
    }

    /// The value as it is written in a settings file.
    package var text: String {
        switch self {
        case .unused: "none"
        case .activity: "activity"
        case .line(let chip?, let offset): "\(chip):\(offset)"
        case .line(nil, let offset): "GPIO\(offset)"
        }
    }

    private static func offset(in text: String) -> UInt16? {
        let word = text.trimmed.asciiLowercased
        let prefix = ["gpio", "bcm"].first { word.hasPrefix($0) } ?? ""
        let digits = word.dropFirst(prefix.count).trimmed
        return digits.unicodeScalars.allSatisfy { $0.isDigit } ? UInt16(digits) : nil
    }
}
