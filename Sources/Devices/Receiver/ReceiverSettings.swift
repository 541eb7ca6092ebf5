/// Where the receiver is and how to treat it.
package struct ReceiverSettings: Equatable, Sendable {
    /// Nil means any port that may be a receiver.
    package var device: String?
    /// Nil means try each of `bauds`.
    package var baud: Int?
    package var acceptsMissingChecksums: Bool = false
    package var standby: Standby = .none

    /// Likeliest first: MediaTek and u-blox up to M8, u-blox 9 and 10, modules tuned for speed, then SiRF.
    package static let bauds: [Int] = [9600, 38400, 115_200, 4800, 57600, 19200, 230_400, 460_800]

    package init() {}
}
