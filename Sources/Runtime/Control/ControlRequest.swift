import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// What a client may ask of the service. On the socket it is one line: a word, and then any arguments.
///
/// The service gives an `Answer` to every request but `relay`.
package enum ControlRequest: Equatable, Sendable {
    case status, start, stop
    /// Stop a search or a track, as `stop` does. It is refused during an anchor watch, which `stop` would end.
    case stopSearch
    /// Silence the alarms that are sounding, and do nothing else.
    case silence
    /// Send a status each second and at each change until the client hangs up, and keep the receiver open meanwhile.
    case watch
    /// Write the deferred positions now, and send the records that cannot be written.
    case flush
    /// Send the receiver's bytes in `RelayFrame`s until the client hangs up, and keep the receiver open meanwhile.
    case relay
    /// Read the settings again, as on SIGHUP.
    case reload
    /// Check that the service can use its journal, indexes and hooks, as its own user and inside its own sandbox.
    case check
    /// Tag the place where the receiver is. The arguments are `key=value` pairs.
    case tag(TagRequest)
    /// Store a change to an existing tag. The argument is the change's whole `tag` record.
    case changeTag(Tag, Tag.Action, oldName: String?)
    /// Add, move or resize a region in `regions.conf`, after a search if it needs a fix. The arguments are `key=value`
    /// pairs. A client that hangs up during the search changes nothing.
    case setRegion(RegionRequest)
    /// Remove a region from `regions.conf`. It is refused if a settings file has that region too.
    case removeRegion(String)
    /// Take this one region from the files as they are now, even if they have a mistake elsewhere.
    case reloadRegion(String)
    /// These three say how a copy to a stick is going, so that the LED can show it.
    case copying, copied, copyFailed
    /// Write to the journal why a copy to a stick has failed. The argument is the message, in one line.
    case noteCopyFailure(String)
    /// How the indexing of the card's extracts is going.
    case maps(MapNews)

    /// The longest line in bytes. It leaves room for a tag's longest name and note with every character escaped.
    package static let lengthLimit: Int = 32 << 10

    /// The refusal of `stopSearch` during a watch.
    package static let watchIsRunning: Failure = Failure(
        .usage, "An anchor watch is running, so nothing was stopped.",
        remedy: "To end the watch, remove its region, or run 'pinfix stop'.")

    /// A longer message for the journal is cut to this many bytes.
    private static let longestNote: Int = 2000

    private static let withoutArguments: [ControlRequest] = [
        .status, .start, .stop, .stopSearch, .silence, .watch, .flush, .relay, .reload, .check, .copying, .copied,
        .copyFailed,
    ]

    /// The word that begins the request's line.
    package var word: String {
        switch self {
        case .status: "status"
        case .start: "start"
        case .stop: "stop"
        case .stopSearch: "stop-search"
        case .silence: "silence"
        case .watch: "watch"
        case .flush: "flush"
        case .relay: "relay"
        case .reload: "reload"
        case .check: "check"
        case .tag: "tag"
        case .changeTag: "change-tag"
        case .setRegion: "set-region"
        case .removeRegion: "remove-region"
        case .reloadRegion: "reload-region"
        case .copying: "copying"
        case .copied: "copied"
        case .copyFailed: "copy-failed"
        case .noteCopyFailure: "note-copy-failure"
        case .maps: "maps"
        }
    }

    /// The request as it is sent, with its line end.
    package var line: [UInt8] {
        var buffer = TextBuffer()
        buffer.append(word)
        switch self {
        case .tag(let request):
            buffer.append(" ")
            request.arguments.appendFields(to: &buffer, format: .text)
        case .changeTag(let tag, let action, let oldName):
            buffer.append(" ")
            // The text form would leave out the parts of the address. The service gives the record its time.
            let change = Event(.tag(tag, action, oldName: oldName), at: tag.fixTime)
            Record(change).append(to: &buffer, format: .json)
        case .setRegion(let request):
            buffer.append(" ")
            request.arguments.appendFields(to: &buffer, format: .text)
        case .removeRegion(let name), .reloadRegion(let name):
            buffer.append(" ")
            RegionRequest(name: name).arguments.appendFields(to: &buffer, format: .text)
        case .noteCopyFailure(let message): buffer.append(" \(message)\n")
        case .maps(let news): buffer.append(" \(news.text)\n")
        default: buffer.append("\n")
        }
        return buffer.bytes
    }

    /// Reads a request from a line with no line end.
    package init(parsing line: ArraySlice<UInt8>) throws(Failure) {
        let text = line.drop { $0.isLineSpace }
        let head = text.prefix { !$0.isLineSpace }
        let arguments = text.dropFirst(head.count).drop { $0.isLineSpace }
        let word = String(decoding: head, as: UTF8.self).asciiLowercased
        switch word {
        case "tag": self = .tag(try TagRequest(parsing: arguments))
        case "change-tag": self = try Self.changeTag(parsing: arguments)
        case "set-region": self = .setRegion(try RegionRequest(parsing: arguments))
        case "remove-region": self = .removeRegion(try RegionRequest(parsing: arguments).name)
        case "reload-region": self = .reloadRegion(try RegionRequest(parsing: arguments).name)
        case "maps": self = .maps(try MapNews(parsing: arguments.prefix(Self.longestNote)))
        case "note-copy-failure":
            let message = String(decoding: arguments.prefix(Self.longestNote), as: UTF8.self)
            guard !message.trimmed.isEmpty else {
                throw Failure(.usage, "The request '\(word)' has no message.", remedy: "Put one after the word.")
            }
            self = .noteCopyFailure(message.trimmed)
        default:
            guard let request = Self.withoutArguments.first(where: { $0.word == word }) else {
                let words =
                    Self.withoutArguments.map { $0.word } + ["tag", "change-tag", "set-region", "remove-region"]
                throw Failure(.usage, "That is not a request.", remedy: "Send \(words.alternatives).")
            }
            guard arguments.isEmpty else {
                throw Failure(.usage, "The request '\(word)' takes no arguments.", remedy: "Send the word alone.")
            }
            self = request
        }
    }

    private static func changeTag(parsing argument: ArraySlice<UInt8>) throws(Failure) -> ControlRequest {
        guard let record = try? Record(parsing: argument),
            case .tag(let tag, let action, let oldName)? = Event(record)?.kind
        else {
            throw Failure(
                .usage, "The argument of 'change-tag' is not a tag record.",
                remedy: "Send the record as the journal would hold it.")
        }
        if action != .remove { try TagEdit.check(tag) }
        return .changeTag(tag, action, oldName: oldName)
    }
}
