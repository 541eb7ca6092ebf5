/// Finds the `Record.Key` for each name in one line.
///
/// Each search starts after the key that the last one found. In a line that pinfix wrote, the next key is then one of
/// the first few that are tried. `Key(rawValue:)` and a `Dictionary` both take several times as long.
struct KeyFinder {
    private struct Spelling {
        let key: Record.Key
        let name: LineCursor.Bytes
    }

    /// The names are allocated once, and are never changed or freed.
    nonisolated(unsafe) private static let spellings: [Spelling] = Record.Key.allCases.map { key in
        let name = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: key.rawValue.utf8.count)
        _ = name.initialize(from: key.rawValue.utf8)
        return Spelling(key: key, name: LineCursor.Bytes(name))
    }

    private let spellings: [Spelling] = Self.spellings
    private var next: Int = 0
    /// Whether each key so far came later in `Record.Key` than the one before. If so, none of them was a repeat.
    private(set) var isInOrder: Bool = true

    /// Returns the key whose name, in UTF-8, `matches` accepts. Returns nil if it accepts none.
    @inline(__always) mutating func key(where matches: (LineCursor.Bytes) -> Bool) -> Record.Key? {
        if let key = search(next..<spellings.count, where: matches) { return key }
        guard let key = search(0..<next, where: matches) else { return nil }
        isInOrder = false
        return key
    }

    @inline(__always)
    private mutating func search(_ range: Range<Int>, where matches: (LineCursor.Bytes) -> Bool) -> Record.Key? {
        for index in range where matches(spellings[index].name) {
            next = index + 1
            return spellings[index].key
        }
        return nil
    }
}
