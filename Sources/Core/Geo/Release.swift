/// This release of pinfix. The packages and the image take their version from here, and scripts/release reads both
/// values from this file.
package enum Release {
    package static let version: String = "1.3.0"

    /// A day shortly before this release. No live fix can be older, so it decides which dates may set the clock, and
    /// its year decides which dates count as a week rollover. It must never lie in the future.
    package static var date: CalendarDate { CalendarDate(year: 2026, month: 12, day: 25) ?? .init(daysSince1970: 0) }
}
