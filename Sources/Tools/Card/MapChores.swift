import Geo

/// Decides, from the card's extracts and the names in the folder of indexes, what is to be deleted and what built.
struct MapChores: Equatable {
    /// The file that lists why extracts have no index, for the note on the card.
    static let problemsName: String = ".problems"

    private(set) var deletions: [String] = []
    /// The extracts with no index, the smallest first, so that a large one does not keep a small one waiting.
    private(set) var unbuilt: [Extract] = []

    /// `soundIndexes` are those of the `stored` names that open as an index.
    init(extracts: [Extract], stored: [String], soundIndexes: Set<String>) {
        unbuilt = extracts.filter { !soundIndexes.contains($0.indexName) }.sorted { $0.size < $1.size }
        let keptIndexes = soundIndexes.filter { name in
            // The index of an extract that has been replaced serves until the new one is ready, which may be never.
            extracts.contains { $0.indexName == name } || unbuilt.contains { $0.isNamesake(ofIndex: name) }
        }
        var kept = keptIndexes.union([Self.problemsName]).union(unbuilt.map { $0.verdictName(.bad) })
        // A build that ran out of room is tried again once an index has gone.
        if keptIndexes.count == soundIndexes.count { kept.formUnion(unbuilt.map { $0.verdictName(.noRoom) }) }
        deletions = stored.filter { !kept.contains($0) }
    }
}

extension Extract {
    /// A reason why a build would fail in the same way at each boot.
    enum Verdict: String, CaseIterable {
        case bad
        case noRoom = "no-room"
    }

    /// The file that keeps the message of a failed build. It has the version in its name, so an update tries again.
    func verdictName(_ verdict: Verdict) -> String { ".\(indexName).\(Release.version).\(verdict.rawValue)" }
}
