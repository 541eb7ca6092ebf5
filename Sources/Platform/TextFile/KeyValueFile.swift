import PinfixText

/// A file of `key = value` lines and `[section]` headings, read the way people type and save them.
///
/// `#` and `;` begin a comment at the start of a line or after a space. Quotes keep them, and outer spaces, in a value.
package struct KeyValueFile: Sendable {
    package enum Content: Equatable, Sendable {
        /// The key is in lower case, with hyphens for underscores and spaces.
        case pair(key: String, value: String)
        case section(String)
        /// Why the line cannot be read, and what to do.
        case malformed(String)
    }

    package struct Entry: Equatable, Sendable {
        package var line: Int
        package var content: Content
    }

    package static let sizeLimit: Int = 4 << 20
    package static let lineLimit: Int = 4096

    package private(set) var entries: [Entry] = []

    package init(_ bytes: [UInt8]) {
        var splitter = LineSplitter(limit: Self.lineLimit)
        splitter.add(bytes[...])
        splitter.finish()
        while let line = splitter.next() {
            if let content = Self.content(of: line) { entries.append(Entry(line: line.number, content: content)) }
        }
    }

    /// `text` without a pair of straight or typographic quotes around it, and without a comment after it.
    package static func unquoted(_ text: String) -> String {
        let scalars = Array(text.unicodeScalars)
        let quotes: [(opening: String, closing: String)] = [("\"“”„", "\"“”"), ("'‘’", "'‘’")]
        if let first = scalars.first, let pair = quotes.first(where: { $0.opening.unicodeScalars.contains(first) }) {
            for end in scalars.indices.dropFirst() where pair.closing.unicodeScalars.contains(scalars[end]) {
                if isOnlyComment(scalars[(end + 1)...]) { return String(String.UnicodeScalarView(scalars[1..<end])) }
            }
        }
        let comment = scalars.indices.first { beginsComment(scalars[$0]) && ($0 == 0 || scalars[$0 - 1].isBlank) }
        return String(String.UnicodeScalarView(scalars[..<(comment ?? scalars.count)])).trimmed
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
