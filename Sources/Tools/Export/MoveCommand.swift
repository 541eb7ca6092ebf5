import PinfixText

/// The shell command that moves a tag, in two halves: the page puts the new `LAT,LON` between them.
package struct MoveCommand: Equatable, Sendable {
    package let before: String
    package let after: String

    /// `flags` are the words that lead `pinfix tag` to the map's own journal and indexes.
    package init(tag name: String, flags: [String]) {
        let rest = flags.map { " " + $0.shellWord }.joined()
        if name.utf8.first == UInt8(ascii: "-") {
            before = "pinfix tag --move "
            after = "\(rest) -- \(name.shellWord)"
        } else {
            before = "pinfix tag \(name.shellWord) --move "
            after = rest
        }
    }
}
