import Text

/// The shell command that moves a tag, in two halves: the page puts the new `LAT,LON` between them.
package struct MoveCommand: Equatable, Sendable {
    package let before: String
    package let after: String

    /// `journal` is nil for the one that `pinfix tag` finds by itself.
    package init(tag name: String, journal: String?) {
        let output: String = journal.map { " --output " + $0.shellQuoted } ?? ""
        if name.utf8.first == UInt8(ascii: "-") {
            (before, after) = ("pinfix tag --move ", "\(output) -- \(name.shellQuoted)")
        } else {
            (before, after) = ("pinfix tag \(name.shellQuoted) --move ", output)
        }
    }
}

extension String {
    /// The text as one word of a shell command, in which nothing is expanded.
    package var shellQuoted: String {
        let isPlain: Bool = utf8.allSatisfy { ($0 | 0x20) &- 0x61 < 26 || $0 &- 0x2D < 13 || $0 == 0x5F }
        if isPlain && !isEmpty { return self }
        var buffer: TextBuffer = TextBuffer()
        buffer.append(ascii: "'")
        buffer.append(self) { scalar in
            if scalar == "'" { return "'\\''" }
            // A terminal acts on a pasted tab, return or escape even inside quotes.
            guard scalar.isUnfitForText || scalar == "\t" || scalar == "\r" else { return nil }
            return "'$'" + String(scalar).utf8.map { "\\" + String($0, radix: 8) }.joined() + "''"
        }
        buffer.append(ascii: "'")
        return buffer.string
    }
}
