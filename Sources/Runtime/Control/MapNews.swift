import PinfixLinux
import PinfixRecords
import PinfixText

/// What the card's indexer tells the service. On the socket it is a word, and then any message.
package enum MapNews: Equatable, Sendable {
    /// An extract is being indexed. The indexer repeats this for as long as that lasts.
    case working(progress: String)
    /// The extract has its index.
    case built
    /// An extract gets no index, for this reason.
    case failed(String)

    var text: String {
        switch self {
        case .working(let progress): "working " + progress
        case .built: "built"
        case .failed(let message): "failed " + message
        }
    }

    init(parsing bytes: ArraySlice<UInt8>) throws(Failure) {
        let word = bytes.prefix { !$0.isLineSpace }
        let message = String(decoding: bytes.dropFirst(word.count), as: UTF8.self).trimmed
        switch String(decoding: word, as: UTF8.self) {
        case "working" where !message.isEmpty: self = .working(progress: message)
        case "built" where message.isEmpty: self = .built
        case "failed" where !message.isEmpty: self = .failed(message)
        default:
            throw Failure(
                .usage, "That is no news of an extract.", remedy: "Send 'built', or 'working' or 'failed' and a text.")
        }
    }
}
