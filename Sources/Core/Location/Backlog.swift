import Geo

/// The fixes since a standing receiver was last at rest. They are written late if it proves to have left.
struct Backlog {
    /// With more fixes than this, every second one is dropped.
    private static let capacity: Int = 64
    /// A fix that lies nearer than this to the one before is not kept.
    private static let spacing: Metres = Metres(1)

    private(set) var positions: [Position] = []

    /// Makes room once, so that no epoch has to allocate.
    mutating func reserve() { positions.reserveCapacity(Self.capacity) }

    mutating func add(_ position: Position) {
        if let last = positions.last, last.distance(to: position) < Self.spacing { return }
        if positions.count == Self.capacity {
            for index in 0..<Self.capacity / 2 { positions[index] = positions[2 * index] }
            positions.removeLast(Self.capacity / 2)
        }
        positions.append(position)
    }

    mutating func clear() { if !positions.isEmpty { positions.removeAll(keepingCapacity: true) } }
}
