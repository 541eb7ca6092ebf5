import PinfixText

/// A file of `key = value` lines and `[section]` headings, read the way people type and save them.
///
/// `#` and `;` begin a comment at the start of a line or after a space. Quotes keep them, and outer spaces, in a value.
///
/// inih cannot read this grammar, which is released. It cuts a heading to 49 bytes, where a region's name may have 100,
/// ends a heading at its first `]`, finds comments inside quotes, and reports only the first bad line.
package struct KeyValueFile: Sendable {
    package enum Content: Equatable, Sendable {
        /// The key is in lower case, with hyphens for underscores and spaces.
        case pair(key: String, value: String)
        case section(String)
        /// Why the line cannot be read, and what to do.
        case malformed(String)

        fileprivate var texts: [String] {
            switch self {
            case .pair(let key, let value): [key, value]
            case .section(let text), .malformed(let text): [text]
            }
        }
    }

    package struct Entry: Equatable, Sendable {
        package var line: Int
        package var content: Content
        /// Set if the content holds bytes that are not UTF-8, and so must not be used.
        package var encodingProblem: String?
    }

    package static let sizeLimit: Int = 4 << 20
    package static let lineLimit: Int = 4096

    package private(set) var entries: [Entry] = []

    /// `path` is only for messages.
    package init(_ bytes: [UInt8], path: String) {
        var splitter = LineSplitter(limit: Self.lineLimit)
        splitter.add(bytes[...])
        splitter.finish()
        while let line = splitter.next() {
            let encoding = line.suspectedEncoding
            let problem = encoding.map { "The line is not UTF-8. " + $0.advice(for: path) }
            if let problem, encoding != .windows1252 {
                entries = [Entry(line: line.number, content: .malformed(problem))]
                return
            }
            guard let content = Self.content(of: line) else { continue }
            let isSpoilt = problem != nil && content.texts.contains { $0.unicodeScalars.contains("\u{FFFD}") }
            entries.append(Entry(line: line.number, content: content, encodingProblem: isSpoilt ? problem : nil))
        }
    }

    /// The quotes, straight or typographic, that may close what `scalar` opens.
    package static func closingQuotes(for scalar: Unicode.Scalar) -> [Unicode.Scalar] {
        switch scalar {
        case "\"", "“", "”", "„": ["\"", "“", "”"]
        case "'", "‘", "’": ["'", "‘", "’"]
        default: []
        }
    }

    /// `text` without the comment after it, and without its quotes if it is one quoted word and not several.
    package static func unquoted(_ text: String) -> String {
        let scalars = Array(text.unicodeScalars)
        var index = 0
        while index < scalars.count {
            if index == 0 || scalars[index - 1].isBlank {
                if beginsComment(scalars[index]) { break }
                if let end = endOfQuotedWord(at: index, in: scalars) {
                    let isWhole = index == 0 && isOnlyComment(scalars[(end + 1)...])
                    if isWhole { return String(String.UnicodeScalarView(scalars[1..<end])) }
                    index = end
                }
            }
            index += 1
        }
        return String(String.UnicodeScalarView(scalars[..<index])).trimmed
    }

    private static func endOfQuotedWord(at start: Int, in scalars: [Unicode.Scalar]) -> Int? {
        let closing = closingQuotes(for: scalars[start])
        guard !closing.isEmpty else { return nil }
        let ends = scalars.indices.dropFirst(start + 1).filter { closing.contains(scalars[$0]) }
        if let first = ends.first, first + 1 < scalars.count, scalars[first + 1].isBlank { return first }
        // A quote in mid-word, as in "say "hello"" or 'Bob's', closes nothing.
        return ends.first { isOnlyComment(scalars[($0 + 1)...]) }
    }

    private static func beginsComment(_ scalar: Unicode.Scalar) -> Bool { scalar == "#" || scalar == ";" }

    private static func isOnlyComment(_ scalars: some Collection<Unicode.Scalar>) -> Bool {
        scalars.first { !$0.isBlank }.map(beginsComment) ?? true
    }

    private static func content(of line: Line) -> Content? {
        // Spare the service's start the work of decoding a file that is mostly comments.
        if line.bytes.isEmpty || line.bytes.first == UInt8(ascii: "#") { return nil }
        let text = line.text.trimmed
        let scalars = text[...].unicodeScalars
        if isOnlyComment(scalars) { return nil }
        if line.isCut { return .malformed("The line is longer than \(lineLimit) bytes. Shorten it.") }
        if scalars.first == "[" {
            guard
                let end = scalars.indices.first(where: {
                    scalars[$0] == "]" && isOnlyComment(scalars[$0...].dropFirst())
                })
            else { return .malformed("\(text.cited) has no closing bracket. End the heading with ].") }
            return .section(String(scalars[..<end].dropFirst()).trimmed)
        }
        guard let divider = scalars.firstIndex(where: { $0 == "=" || $0 == ":" }) else {
            return .malformed("\(text.cited) has no equals sign. Write it as 'key = value', or put # before it.")
        }
        let keyWords = unquoted(String(scalars[..<divider]).trimmed)[...].unicodeScalars
            .split { $0.isBlank || $0 == "_" || $0 == "-" }
        return .pair(
            key: keyWords.map { String($0).asciiLowercased }.joined(separator: "-"),
            value: unquoted(String(scalars[divider...].dropFirst()).trimmed))
    }
}
