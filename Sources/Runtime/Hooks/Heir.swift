extension Array {
    /// Of these new hooks, the one that takes the place of the hook `old`, whose `on-event` line has been edited.
    ///
    /// It must be the only new hook with that program, and `old` must be the only one with it among those `removed`.
    func heir<Old>(of old: Old, among removed: [Old], hasSameProgram: (Old, Element) -> Bool) -> Element? {
        let candidates = filter { hasSameProgram(old, $0) }
        guard candidates.count == 1, removed.count(where: { hasSameProgram($0, candidates[0]) }) == 1 else {
            return nil
        }
        return candidates[0]
    }
}
