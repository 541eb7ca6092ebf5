import PinfixLinux
import PinfixSettings

/// The box's own Wi-Fi network. It always has WPA2.
struct Hotspot {
    private let name: String
    private let password: Secret
    private let country: String

    /// Returns nil if the settings ask for no hotspot, and throws if they ask for one and lack a part of it.
    init?(_ settings: CardSettings) throws(Failure) {
        switch settings.hotspot {
        case .off: return nil
        case .unset where settings.hotspotPassword == nil: return nil
        case .unset: name = CardSettings.defaultHotspot
        case .named(let given): name = given
        }
        guard let password = settings.hotspotPassword else {
            throw Failure(
                .settings, "The hotspot is off, as it has no valid password.",
                remedy: "Set 'hotspot-password' in pinfix.conf.")
        }
        guard let country = settings.hotspotCountry else {
            throw Failure(
                .settings, "The hotspot is off, as it has no valid country.",
                remedy: "Set 'hotspot-country' in pinfix.conf to two letters, such as DE, GB or US.")
        }
        self.password = password
        self.country = country
    }

    /// hostapd takes the whole rest of a line as its value, and the password has been checked to hold no line end. The
    /// name is in hexadecimal, so that it may hold anything. Channel 6 is allowed in every country.
    var hostapdLines: [String] {
        let hexName = name.utf8.map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined()
        return [
            "interface=wlan0", "ssid2=" + hexName, "utf8_ssid=1", "country_code=" + country, "ieee80211d=1",
            "hw_mode=g", "channel=6", "ieee80211n=1", "wmm_enabled=1", "auth_algs=1", "wpa=2", "wpa_key_mgmt=WPA-PSK",
            "rsn_pairwise=CCMP", "wpa_passphrase=" + password.revealed,
        ]
    }
}
