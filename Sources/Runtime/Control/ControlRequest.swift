import PinfixText

/// What a client may ask: one word and a line end. The answer to each but `relay` is the status that follows from it.
package enum ControlRequest: String, CaseIterable, Sendable {
    case status, start, stop
    /// A status each second and at each change, with the receiver kept open, until the client hangs up.
    case watch
    /// Write deferred positions now.
    case flush
    /// `pinfix tag` has appended a record, which the hooks and the LED should know of.
    case tagged
    /// The receiver's bytes in `RelayFrame`s, with the receiver kept open, until the client hangs up.
    case relay
    /// Read the settings again, as on SIGHUP.
    case reload
    /// How a copy to a stick stands, for the LED.
    case copying, copied
    case copyFailed = "copy-failed"

    package enum Reading: Equatable {
        case incomplete, invalid
        case request(ControlRequest)
    }

    package static let lengthLimit: Int = 64

    /// The meaning of all that a client has sent so far. `hasEnded` says that no more will come.
    package static func read(_ bytes: ArraySlice<UInt8>, hasEnded: Bool) -> Reading {
        let line = bytes.prefix { $0 != 0x0A }
        if line.count >= lengthLimit { return .invalid }
        if line.count == bytes.count, !hasEnded { return .incomplete }
        let word = String(decoding: line, as: UTF8.self).trimmed.asciiLowercased
        return ControlRequest(rawValue: word).map(Reading.request) ?? .invalid
    }
}
