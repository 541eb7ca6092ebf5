import PinfixLocation

/// The tags that a sequence of events adds up to.
package struct TagBook: Sendable {
    private struct Entry {
        var tag: Tag
        /// The value of `changeCount` when the tag was added. An edit or a new name does not change it.
        var addedAt: Int
        /// The value of `changeCount` at the newest event about the tag.
        var statedAt: Int
    }

    private var entries: [String: Entry] = [:]
    private var changeCount: Int = 0

    package init() {}

    /// All the tags, in the order in which they were added.
    package var tags: [Tag] { tags(unchangedSince: self) }

    package var isEmpty: Bool { entries.isEmpty }

    package subscript(name: String) -> Tag? { entries[name]?.tag }

    /// The tags that no event has mentioned since `earlier` was copied from this book.
    package func tags(unchangedSince earlier: TagBook) -> [Tag] {
        let unchanged = entries.values.filter { $0.statedAt <= earlier.changeCount }
        return unchanged.sorted { $0.addedAt < $1.addedAt }.map { $0.tag }
    }

    /// Adds an event that happened after all those that were added before. Only a `tag` event changes anything.
    package mutating func add(_ event: Event) {
        guard case .tag(let tag, let action, let oldName) = event.kind else { return }
        changeCount += 1
        if action == .remove {
            entries[tag.name] = nil
            return
        }
        let old = entries.removeValue(forKey: oldName ?? tag.name)
        entries[tag.name] = Entry(tag: tag, addedAt: old?.addedAt ?? changeCount, statedAt: changeCount)
    }
}
