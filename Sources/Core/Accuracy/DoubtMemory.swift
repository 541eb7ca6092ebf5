import Geo
import Glibc

/// Remembers doubt, because a receiver's error lasts longer than the signs of it. The memory rises at once, and fades.
struct DoubtMemory {
    /// The times in which `recent` and `lingering` halve.
    private static let halfLife: Duration = .seconds(30)
    private static let lingeringHalfLife: Duration = .seconds(300)
    /// Doubt is proven if two checks this far apart both find it. A burst of up to three wild fixes is shorter.
    private static let checkPeriod: Duration = .milliseconds(3500)
    /// `lingering` closes this share of its gap to a proven doubt at each check. It delays an anchor alarm for minutes,
    /// so two bursts of wild fixes that happen to come together must not raise it far.
    private static let lingeringShare: Double = 0.25

    private(set) var recent: Metres = Metres(0)
    private(set) var lingering: Metres = Metres(0)
    private var lastFix: Instant = .zero
    private var lastCheck: (doubt: Metres, at: Instant) = (Metres(0), .zero)

    /// Takes the doubt that a fix shows. If it `needsProof`, only as much is remembered as has lasted.
    /// A receiver that states no HDOP has only its doubt to show a poor signal, so all of that lingers at once.
    mutating func take(_ doubt: Metres, at now: Instant, needsProof: Bool, statesHDOP: Bool) {
        let seconds = max(now - lastFix, .zero).inSeconds
        lastFix = now
        recent = recent * exp2(-seconds / Self.halfLife.inSeconds)
        lingering = lingering * exp2(-seconds / Self.lingeringHalfLife.inSeconds)

        if !needsProof { remember(doubt) }
        guard now - lastCheck.at >= Self.checkPeriod else { return }
        let proven = min(doubt, lastCheck.doubt)
        recent = max(recent, proven)
        let share = statesHDOP ? Self.lingeringShare : 1
        if proven > lingering { lingering = lingering + (proven - lingering) * share }
        lastCheck = (doubt, now)
    }

    private mutating func remember(_ doubt: Metres) {
        recent = max(recent, doubt)
        lingering = max(lingering, doubt)
    }
}
