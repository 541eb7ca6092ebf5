import Geo
import Glibc

/// How far a fix may be from the truth. Each value is a radius that should hold about two fixes in three.
///
/// The doubt is the error that a receiver gives away by contradicting itself. The values differ in how they count it.
package struct AccuracyClaim: Equatable, Sendable {
    /// The error of a fix that states nothing about its quality. It is typical of a cheap receiver.
    private static let typicalError: Metres = Metres(10)

    /// What is written as `accuracy_m`. It is nil if the receiver states neither a DOP nor an estimate of its own.
    package let stated: Metres?
    /// The same as `stated` if that is known. Otherwise it is a typical error together with the doubt.
    package let assumed: Metres
    /// The accuracy with the doubt left out.
    package let withoutDoubt: Metres
    /// The accuracy with a doubt that fades only slowly. A poor signal's calm minute is not taken for a good signal.
    package let wander: Metres

    /// Creates a claim about whose doubt nothing is known, such as one that is read from the journal.
    package init(stated: Metres?, isWeak: Bool) {
        self.stated = stated
        assumed = stated ?? (isWeak ? Fix.leastErrorIfWeak : Self.typicalError)
        withoutDoubt = assumed
        wander = assumed
    }

    /// Creates the claim for a fix that is not weak. `error` is all of its error but the doubt, if that is known.
    init(error: Metres?, doubt: Metres, lingeringDoubt: Metres) {
        let base = error ?? Self.typicalError
        assumed = base.combined(with: doubt).roundedUp
        stated = error == nil ? nil : assumed
        withoutDoubt = base.roundedUp
        wander = base.combined(with: max(doubt, lingeringDoubt)).roundedUp
    }

    /// Whether the accuracy is known and no worse than `limit`.
    package func isWithin(_ limit: Metres) -> Bool {
        guard let stated else { return false }
        // Allow for rounding: in floating point, 1.1 × 3 is slightly more than 3.3.
        return stated.value <= limit.value + 1e-9
    }
}

extension Metres {
    /// Independent errors add as √(a² + b²).
    func combined(with other: Metres) -> Metres { Metres(hypot(value, other.value)) }

    /// Rounded up to 0.1 m, so that the value that is judged is the one that is written.
    fileprivate var roundedUp: Metres { Metres((value * 10).rounded(.up) / 10) }
}
