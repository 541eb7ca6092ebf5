/// The units of the lines and pages that people read, and the wording of each quantity. Records stay in metres.
package enum Units: String, CaseIterable, Sendable {
    case metric, imperial, nautical

    package struct Unit: Equatable, Sendable {
        package let symbol: String
        /// The unit's size in metres, or for a speed in metres a second.
        package let size: Double
    }

    /// The unit of an accuracy, a height, a radius or a short distance. Sea charts give these in metres.
    package var short: Unit { self == .imperial ? Unit(symbol: "ft", size: 0.3048) : Unit(symbol: "m", size: 1) }

    /// The unit of a journey's length.
    package var long: Unit {
        switch self {
        case .metric: Unit(symbol: "km", size: 1000)
        case .imperial: Unit(symbol: "mi", size: 1609.344)
        case .nautical: Unit(symbol: "nmi", size: 1852)
        }
    }

    package var speed: Unit {
        let size = long.size / 3600
        return switch self {
        case .metric: Unit(symbol: "km/h", size: size)
        case .imperial: Unit(symbol: "mph", size: size)
        case .nautical: Unit(symbol: "kn", size: size)
        }
    }

    /// "7 m" or "23 ft": always in the short unit, with at most `decimals` places.
    package func spelled(length metres: Double, decimals: Int = 0) -> String {
        short.spelled(metres, decimals: decimals)
    }

    /// "850 m", "3.7 km" or "2.3 mi": in the short unit as long as that takes no more than three digits.
    package func spelled(distance metres: Double) -> String {
        (metres / short.size).rounded() < 1000 ? spelled(length: metres) : long.spelled(metres, decimals: 1)
    }

    /// "±7 m". An accuracy under one unit gets a decimal, since "±0 m" would claim too much.
    package func spelled(accuracy metres: Double) -> String {
        "±" + spelled(length: metres, decimals: metres < short.size ? 1 : 0)
    }

    /// "48 km/h" or "5.2 kn". Only a speed under 10 gets a decimal.
    package func spelled(speed metresPerSecond: Double) -> String {
        speed.spelled(metresPerSecond, decimals: metresPerSecond / speed.size < 10 ? 1 : 0)
    }
}

extension Units.Unit {
    fileprivate func spelled(_ quantity: Double, decimals: Int) -> String {
        "\((quantity / size).spelled(decimals: decimals)) \(symbol)"
    }
}
