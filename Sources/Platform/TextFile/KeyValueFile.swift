import PinfixLinux
import PinfixText

/// A file of `key = value` lines and `[section]` headings, read the way people type and save them.
///
/// `#` and `;` begin a comment at the start of a line or after a space. Inside quotes they are part of the value, and
/// so are leading and trailing spaces.
///
/// The usual library, inih, cannot read the files that users already have. It cuts a heading to 49 bytes, while a
/// region's name may have 100. It also ends a heading at its first `]`, finds comments inside quotes, and reports only
/// the first bad line.
package struct KeyValueFile: Sendable {
    package enum Content: Equatable, Sendable {
        /// The key is in lower case, with hyphens in place of underscores and spaces.
        case pair(key: String, value: String)
        case section(String)
        /// A line that cannot be read.
        case badLine(Failure)
        /// A heading that cannot be read. The lines below it do not belong to the section above it.
        case badHeading(Failure)
    }

    package struct Entry: Equatable, Sendable {
        package var line: Int
        package var content: Content
        /// The whole line as it was typed.
        package var text: String = ""
    }

    package static let sizeLimit: Int = 4 << 20
    package static let lineLimit: Int = 4096

    /// One for each line that is neither blank nor a comment.
    package private(set) var entries: [Entry] = []

    /// The value of one of the `verbatimKeys` is the whole rest of its line, so a `#` in it needs no quotes.
    package init(_ bytes: [UInt8], verbatimKeys: [String] = []) {
        var splitter = LineSplitter(limit: Self.lineLimit)
        splitter.add(bytes[...])
        splitter.finish()
        while let line = splitter.next() {
            // A file that begins with NUL bytes is not text. Say so once, and not for each of its lines.
            if line.number == 1, line.bytes.contains(0) {
                entries = [Entry(line: 1, content: .badLine(Self.notUTF8))]
                return
            }
            guard let content = Self.content(of: line, verbatimKeys: verbatimKeys) else { continue }
            entries.append(Entry(line: line.number, content: content, text: line.text))
        }
    }

    private static var notUTF8: Failure { Failure(.settings, "The line is not UTF-8.", remedy: Line.remedyForNotUTF8) }

    /// Returns nil for a blank line or a comment.
    private static func content(of line: Line, verbatimKeys: [String]) -> Content? {
        // The usual settings file is mostly comments. Skipping them undecoded makes every command start sooner.
        if line.bytes.isEmpty || line.bytes.first == UInt8(ascii: "#") { return nil }
        let text = line.text.trimmed
        if isBlankOrComment(text.unicodeScalars) { return nil }
        let isHeading = text.unicodeScalars.first == "["
        do throws(Failure) {
            guard !line.isCut else {
                throw Failure(.settings, "The line is longer than \(lineLimit) bytes.", remedy: "Shorten it.")
            }
            if isHeading { return .section(try checked(heading(in: text), from: line)) }
            let (key, rest) = try pair(in: text)
            let value = verbatimKeys.contains(key) ? quotedWhole(rest) ?? rest : unquoted(rest)
            return .pair(key: try checked(key, from: line), value: try checked(value, from: line))
        } catch {
            return isHeading ? .badHeading(error) : .badLine(error)
        }
    }

    /// Throws if `part` holds bytes that are not UTF-8. Such bytes do no harm in the comment at the end of the line.
    private static func checked(_ part: String, from line: Line) throws(Failure) -> String {
        let hasOddBytes = part.unicodeScalars.contains { $0 == "\u{FFFD}" || $0 == "\0" }
        if hasOddBytes, !line.isUTF8 { throw notUTF8 }
        return part
    }

    /// The text between the brackets. A `]` closes the heading only if at most a comment follows it.
    private static func heading(in text: String) throws(Failure) -> String {
        let scalars = text[...].unicodeScalars.dropFirst()
        let end = scalars.indices.first { scalars[$0] == "]" && isBlankOrComment(scalars[$0...].dropFirst()) }
        guard let end else {
            throw Failure(.settings, "\(text.cited) has no closing bracket.", remedy: "End the heading with ].")
        }
        return String(scalars[..<end]).trimmed
    }

    private static func pair(in text: String) throws(Failure) -> (key: String, rest: String) {
        let scalars = text[...].unicodeScalars
        guard let divider = scalars.firstIndex(where: { $0 == "=" || $0 == ":" }) else {
            throw Failure(
                .settings, "\(text.cited) has no equals sign.",
                remedy: "Write it as 'key = value', or put # before it.")
        }
        let typedKey = unquoted(String(scalars[..<divider]).trimmed)
        let words = typedKey.unicodeScalars.split { $0.isBlank || $0 == "_" || $0 == "-" }
        let key = words.map { String($0).asciiLowercased }.joined(separator: "-")
        return (key, String(scalars[divider...].dropFirst()).trimmed)
    }
}

// MARK: Quotes and comments

extension KeyValueFile {
    /// The quotation marks, straight or typographic, that close a quote which `scalar` opens. Empty if it opens none.
    package static func closingQuotes(for scalar: Unicode.Scalar) -> [Unicode.Scalar] {
        switch scalar {
        case "\"", "“", "”", "„": ["\"", "“", "”"]
        case "'", "‘", "’": ["'", "‘", "’"]
        default: []
        }
    }

    /// Removes the comment from the end of `text`. If the rest is a single quoted string, removes its quotes too.
    ///
    /// Several quoted words keep their quotes, because a command's arguments are split by them later.
    package static func unquoted(_ text: String) -> String {
        if let inside = quotedWhole(text) { return inside }
        let scalars = Array(text.unicodeScalars)
        var index = 0
        while index < scalars.count {
            let beginsWord = index == 0 || scalars[index - 1].isBlank
            if beginsWord, beginsComment(scalars[index]) { break }
            if beginsWord, let end = closingQuote(after: index, in: scalars) { index = end }
            index += 1
        }
        return String(String.UnicodeScalarView(scalars[..<index])).trimmed
    }

    /// The text inside the quotes, if `text` is a single quoted string that at most a comment follows.
    private static func quotedWhole(_ text: String) -> String? {
        let scalars = Array(text.unicodeScalars)
        guard !scalars.isEmpty, let end = closingQuote(after: 0, in: scalars), isBlankOrComment(scalars[(end + 1)...])
        else { return nil }
        return String(String.UnicodeScalarView(scalars[1..<end]))
    }

    /// The index of the mark that closes the quote which opens at `start`. Nil if none opens there, or none closes it.
    private static func closingQuote(after start: Int, in scalars: [Unicode.Scalar]) -> Int? {
        let closing = closingQuotes(for: scalars[start])
        guard !closing.isEmpty else { return nil }
        let candidates = scalars.indices.dropFirst(start + 1).filter { closing.contains(scalars[$0]) }
        if let first = candidates.first, first + 1 < scalars.count, scalars[first + 1].isBlank { return first }
        // A mark with no space after it, as in "say "hello"" or 'Bob's', closes the quote only if it ends the value.
        return candidates.first { isBlankOrComment(scalars[($0 + 1)...]) }
    }

    private static func beginsComment(_ scalar: Unicode.Scalar) -> Bool { scalar == "#" || scalar == ";" }

    private static func isBlankOrComment(_ scalars: some Collection<Unicode.Scalar>) -> Bool {
        guard let first = scalars.first(where: { !$0.isBlank }) else { return true }
        return beginsComment(first)
    }
}
