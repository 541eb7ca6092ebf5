import Geocoder
import PinfixLinux
import PinfixOptions
import PinfixText

/// The settings that only the card image has. On another system, `pinfix setup` or the system itself does their work.
package struct CardSettings: Equatable, Sendable {
    package enum Hotspot: Equatable, Sendable {
        /// The hotspot is on if it has a password, and then has the name `pinfix`.
        case unset
        case off
        case named(String)
    }

    package var webPassword: Secret?
    package var hotspot: Hotspot = .unset
    package var hotspotPassword: Secret?
    /// In capitals.
    package var hotspotCountry: String?
    package var timeZone: String?
    package var usbCopy: Bool = false

    package static let defaultHotspot: String = "pinfix"

    /// For a system that is not the card image: what to do in place of each of these settings that is given.
    package var misplacementWarnings: [String] {
        var warnings: [String] = []
        func warn(of key: String, _ remedy: String) {
            warnings.append("'\(key)' has an effect only on pinfix's own card image. Remove it, and \(remedy).")
        }
        if webPassword != nil { warn(of: "web-password", "run 'sudo pinfix setup --web'") }
        let network = "use the system's own tool, such as 'sudo nmcli device wifi hotspot'"
        if case .named = hotspot { warn(of: "hotspot", network) }
        if hotspotPassword != nil { warn(of: "hotspot-password", network) }
        if hotspotCountry != nil { warn(of: "hotspot-country", "set the country with 'sudo raspi-config'") }
        if timeZone != nil { warn(of: "time-zone", "run 'sudo timedatectl set-timezone' with the zone") }
        if usbCopy { warn(of: "usb-copy", "run 'sudo pinfix setup --usb-copy'") }
        return warnings
    }
}

extension Setting {
    /// These are not flags, because every user of a system can read the flags of its processes.
    static let card: [Setting] = [
        Setting(
            "web-password", .named("PASSWORD"),
            help: "The password of the live page, which is off without one. Sign in with the name pinfix. "
                + "A password is the whole rest of its line, so put no comment after it."
        ) { $0.card.webPassword = try $1.pagePassword() },
        Setting(
            "hotspot", .named("NAME"), default: CardSettings.defaultHotspot,
            help: "The name of the box's own Wi-Fi network. On it, the page is at http://192.168.4.1/."
        ) { $0.card.hotspot = try $1.hotspot() },
        Setting(
            "hotspot-password", .named("PASSWORD"),
            help: "The password of that network, which is off without one: 8 to 63 characters, with no accents."
        ) { $0.card.hotspotPassword = try $1.wifiPassword() },
        Setting(
            "hotspot-country", .named("CODE"),
            help: "The two letters of the country whose radio rules apply, such as DE, GB or US. The hotspot needs it."
        ) { $0.card.hotspotCountry = try $1.country() },
        Setting(
            "time-zone", .named("ZONE"), default: "UTC",
            help: "The zone of the times that people read, such as Europe/Vaduz or America/New_York."
        ) { $0.card.timeZone = $1.text },
        Setting(
            "usb-copy", .yesOrNo, default: false,
            help: "Copy the journal, its trips and a map page to any stick that is plugged in. Anyone with a stick can "
                + "then take the box's whole history."
        ) { $0.card.usbCopy = try $1.flag() },
    ]
}

extension SettingValue {
    /// These three limits are those of IEEE 802.11.
    private static let longestNetworkName: Int = 32
    private static let wifiPasswordLengths: ClosedRange<Int> = 8...63
    private static let wifiPasswordBytes: ClosedRange<UInt8> = 32...126
    private static let longestPagePassword: Int = 200

    private var hasControlCharacter: Bool { text.unicodeScalars.contains { $0.properties.generalCategory == .control } }

    /// Someone who writes `no` or `yes` means to switch something, and would get a password that anyone can guess.
    private func secret() throws(Failure) -> Secret? {
        if isEmpty || isOff || isWord("false") { return nil }
        guard !isWord("yes", "on", "true") else {
            throw Failure(.settings, "\(name) takes the password itself.", remedy: "Choose one that nobody can guess.")
        }
        return Secret(revealed: text)
    }

    fileprivate func pagePassword() throws(Failure) -> Secret? {
        guard let secret = try secret() else { return nil }
        guard !hasControlCharacter, text == text.trimmed, text.unicodeScalars.count <= Self.longestPagePassword else {
            throw Failure(
                .settings,
                "\(name) has a tab, a space at one end, or more than \(String(Self.longestPagePassword)) characters.",
                remedy: "Choose another.")
        }
        return secret
    }

    fileprivate func wifiPassword() throws(Failure) -> Secret? {
        guard let secret = try secret() else { return nil }
        guard Self.wifiPasswordLengths.contains(text.utf8.count), text.utf8.allSatisfy(Self.wifiPasswordBytes.contains)
        else {
            throw Failure(
                .settings, "\(name) must have 8 to 63 characters, with no accents, tabs or curly quotes.",
                remedy: "Choose another.")
        }
        return secret
    }

    fileprivate func hotspot() throws(Failure) -> CardSettings.Hotspot {
        if isOff || isWord("false") { return .off }
        if isWord("yes", "on", "true") { return .named(CardSettings.defaultHotspot) }
        guard !hasControlCharacter, text.utf8.count <= Self.longestNetworkName else {
            throw Failure(
                .settings, "\(name) takes a name of at most \(String(Self.longestNetworkName)) bytes, with no tab.",
                remedy: "Choose another.")
        }
        return .named(text)
    }

    fileprivate func country() throws(Failure) -> String? {
        if isEmpty { return nil }
        let code = text.trimmed.asciiLowercased
        guard code.utf8.count == 2, Geocoder.isCountry(code) else {
            throw rejection("two letters, such as DE, GB or US", remedy: code == "uk" ? "Did you mean 'GB'?" : nil)
        }
        return code.uppercased()
    }
}
