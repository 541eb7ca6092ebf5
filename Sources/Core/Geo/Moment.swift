/// What the system's clocks read at one moment. It lets code that reads no clock judge how old something is.
package struct Moment: Equatable, Sendable {
    /// The monotonic clock, which starts anew at each boot.
    package var instant: Instant
    /// The wall clock. On a board with no battery clock it may be years off.
    package var wall: Timestamp
    /// Whether something, such as NTP, has set the wall clock.
    package var isSynchronised: Bool
    /// A word that differs from one boot to the next.
    package var bootID: String?

    package init(instant: Instant, wall: Timestamp, isSynchronised: Bool, bootID: String?) {
        self.instant = instant
        self.wall = wall
        self.isSynchronised = isSynchronised
        self.bootID = bootID
    }
}
