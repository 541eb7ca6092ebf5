/// Whether a receiver's serial line can carry all that the receiver has to say.
package enum LineLoad: String, Sendable {
    /// The line has not been heard for long enough to tell.
    case unknown
    /// The line has time to spare, so each epoch is sent as soon as the receiver has it.
    case carried
    /// The line never rests. Epochs wait in the receiver's buffer, often for over a second, and some are dropped.
    case saturated

    /// What a user is told about a saturated line.
    package static let finding: String =
        "The receiver has more to say than its line can carry, so all that it sends comes late, and its time sets no clock."
    package static let remedy: String = "Raise the speed in the receiver's settings, or turn its GSV sentences off."
}
