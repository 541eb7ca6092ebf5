extension Unicode.Scalar {
    /// Whether this is white space, including the invisible kinds that come with text pasted from a web page.
    package var isBlank: Bool {
        switch self {
        case " ", "\t"..."\r", "\u{A0}", "\u{2000}"..."\u{200B}", "\u{202F}", "\u{3000}", "\u{FEFF}": true
        default: false
        }
    }

    package var isDigit: Bool { ("0"..."9").contains(self) }
}

extension StringProtocol {
    package var trimmed: String {
        var scalars = Substring(self).unicodeScalars
        while scalars.first?.isBlank == true { scalars.removeFirst() }
        while scalars.last?.isBlank == true { scalars.removeLast() }
        return String(scalars)
    }

    /// The text with A to Z in lower case. Keys and keywords are ASCII, so other letters are left alone.
    package var asciiLowercased: String {
        let capitals = UInt8(ascii: "A")...UInt8(ascii: "Z")
        let distanceToLowerCase = UInt8(ascii: "a") - UInt8(ascii: "A")
        return String(decoding: utf8.map { capitals.contains($0) ? $0 + distanceToLowerCase : $0 }, as: UTF8.self)
    }

    /// The text with control characters escaped, so that it stays on one line and a terminal does not act on it.
    package var printable: String {
        var buffer = TextBuffer()
        buffer.append(escaping: String(self))
        return buffer.string
    }

    /// The text as a message quotes a user's input: in single quotes, printable, and shortened if it is long.
    package var cited: String {
        let limit = 80
        let shown = String(String.UnicodeScalarView(unicodeScalars.prefix(limit))).printable
        let isShortened = !unicodeScalars.dropFirst(limit).isEmpty
        return isShortened ? "'\(shown)…'" : "'\(shown)'"
    }

    /// The words of a list that is separated by commas or white space.
    package var words: [String] {
        Substring(self).unicodeScalars.split { $0.isBlank || $0 == "," }.map { String($0) }
    }

    /// True for yes and its usual synonyms, false for no and its synonyms, and nil for any other text.
    package var yesOrNo: Bool? {
        switch asciiLowercased {
        case "yes", "y", "true", "on", "1": true
        case "no", "n", "false", "off", "0": false
        default: nil
        }
    }

    /// The candidate that this text most likely misspells or abbreviates. Nil if none is close.
    package func nearestSpelling(among candidates: [String]) -> String? {
        let typed = Array(asciiLowercased.utf8.prefix(64))
        let ranked: [(word: String, edits: Int)] = candidates.map { ($0, editDistance(typed, Array($0.utf8))) }
        if let best = ranked.min(by: { $0.edits < $1.edits }), best.edits <= Swift.max(2, typed.count / 3) {
            return best.word
        }
        guard typed.count >= 3 else { return nil }
        return candidates.first { $0.utf8.starts(with: typed) || typed.starts(with: $0.utf8) }
    }

    /// The remedy "Did you mean 'x'?", or nil if no candidate is close.
    package func didYouMean(_ candidates: [String], prefix: String = "") -> String? {
        nearestSpelling(among: candidates).map { "Did you mean '\(prefix)\($0)'?" }
    }
}

extension [String?] {
    /// The sentences that are there, one after the other.
    package var sentences: String { compactMap { $0 }.joined(separator: " ") }
}

extension [String] {
    /// "a, b or c".
    package var alternatives: String {
        guard let last, count > 1 else { return first ?? "" }
        return dropLast().joined(separator: ", ") + " or " + last
    }
}

/// The fewest edits that turn `typed` into `word`. An edit inserts, deletes or changes a letter, or swaps two
/// neighbouring letters.
private func editDistance(_ typed: [UInt8], _ word: [UInt8]) -> Int {
    var rows = [Array(0...word.count)]
    for (row, letter) in typed.enumerated() {
        var costs = [row + 1]
        for (column, other) in word.enumerated() {
            var cost = min(costs[column] + 1, rows[row][column + 1] + 1)
            cost = min(cost, rows[row][column] + (letter == other ? 0 : 1))
            if row > 0, column > 0, letter == word[column - 1], other == typed[row - 1] {
                cost = min(cost, rows[row - 1][column - 1] + 1)
            }
            costs.append(cost)
        }
        rows.append(costs)
    }
    return rows[typed.count][word.count]
}

extension String {
    /// Whether any byte of the text's UTF-8 satisfies `predicate`. It is faster than `utf8.contains(where:)`.
    @inlinable package func containsByte(where predicate: (UInt8) -> Bool) -> Bool {
        var contiguous = self
        return contiguous.withUTF8 { $0.contains(where: predicate) }
    }

    /// The text as one word of a shell command, quoted if need be so that the shell expands nothing in it.
    package var shellWord: String {
        let isPlain = unicodeScalars.allSatisfy { scalar in
            switch scalar {
            case "a"..."z", "A"..."Z", "0"..."9", "/", ".", "_", "-", ":", "@": true
            default: false
            }
        }
        if isPlain, !isEmpty { return self }
        var word = "'"
        for scalar in unicodeScalars {
            switch scalar {
            case "'": word += "'\\''"
            // A terminal acts on a pasted tab, return or escape even inside quotes, and a web page cannot show the
            // other characters here. So they are written as octal escapes, as in $'\33'.
            case "\0"..."\t", "\u{B}"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{2028}"..."\u{202E}", "\u{2066}"..."\u{2069}",
                "\u{FFFE}", "\u{FFFF}":
                word += "'$'"
                for byte in String(scalar).utf8 { word += "\\" + String(byte, radix: 8) }
                word += "''"
            default: word.unicodeScalars.append(scalar)
            }
        }
        return word + "'"
    }
}

extension Duration {
    /// "40 s", "25 min", "3 h" or "2 days": the largest unit that fits at least twice, rounded down.
    package var spelledForPeople: String {
        let seconds = components.seconds
        let units: [(size: Int64, name: String)] = [(86400, "days"), (3600, "h"), (60, "min")]
        let unit = units.first { seconds >= 2 * $0.size } ?? (1, "s")
        return "\(String(seconds / unit.size)) \(unit.name)"
    }

    /// "40 s", "25 min" or "2 h 59 min", as a logbook has it: rounded to the nearest minute, or to seconds under one.
    package var spelledToTheMinute: String {
        let seconds = (self + .milliseconds(500)).components.seconds
        guard seconds >= 60 else { return "\(String(seconds)) s" }
        let minutes = (seconds + 30) / 60
        return minutes < 60 ? "\(String(minutes)) min" : "\(String(minutes / 60)) h \(String(minutes % 60)) min"
    }
}
