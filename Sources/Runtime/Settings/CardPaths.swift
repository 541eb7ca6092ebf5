/// Where things lie on the card image.
package enum CardPaths {
    /// The card's one drive that a PC can open. It is mounted read-only.
    package static let drive: String = "/boot/firmware"
    package static let maps: String = drive + "/maps"
    /// What each boot makes from the card's settings is here, in memory.
    package static let generated: String = "/run/pinfix-card"
    /// The lines of the card's pinfix.conf that the service can use. No password is among them.
    package static let settings: String = generated + "/pinfix.conf"
    /// The mistakes in the card's pinfix.conf, one to a line.
    package static let mistakes: String = generated + "/mistakes"
    /// It exists only while the hotspot is turned on.
    package static let hotspot: String = generated + "/hostapd.conf"
}
