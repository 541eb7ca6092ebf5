/// Why a line is not a record.
package enum RecordDamage: Error, Equatable, Sendable {
    case notARecord, badTime, cutShort, badText, badValue, noPosition, zeros, tooLong

    package var explanation: String {
        switch self {
        case .notARecord: "it is not a pinfix record"
        case .badTime: "its time is missing or not valid"
        case .cutShort: "it is cut short"
        case .badText: "a quoted text in it has a bad escape"
        case .badValue: "a key in it has no valid value"
        case .noPosition: "its lat and lon are missing or out of range"
        case .zeros: "it holds only NUL bytes, as a power cut can leave them"
        case .tooLong: "it is longer than 64 KiB"
        }
    }
}
