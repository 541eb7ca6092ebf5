/// One satellite in view of the receiver.
package struct Satellite: Hashable, Sendable {
    package enum System: String, Sendable {
        case gps, glonass, galileo, beidou, qzss, navic, sbas, other
    }

    package var system: System
    package var number: Int
    package var elevation: Degrees?
    package var azimuth: Degrees?
    /// Carrier to noise density in dB-Hz, of its strongest signal; 0 when it is not heard.
    package var strength: Int
    package var isUsed: Bool

    package init(system: System, number: Int, elevation: Degrees?, azimuth: Degrees?, strength: Int, isUsed: Bool) {
        self.system = system
        self.number = number
        self.elevation = elevation
        self.azimuth = azimuth
        self.strength = strength
        self.isUsed = isUsed
    }
}
