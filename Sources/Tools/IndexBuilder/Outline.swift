import Geocoder

/// The ways of a relation, joined into rings.
struct Outline {
    private var lines: [[GridPoint]] = []
    private var innerLines: Set<Int> = []

    mutating func add(isInner: Bool, line: [GridPoint]) {
        if isInner { innerLines.insert(lines.count) }
        lines.append(line)
    }

    func add(_ meaning: Meaning, to features: FeatureSink) {
        let rings = meaning.layer == .streets ? [] : rings()
        if !rings.isEmpty {
            features.add(meaning, rings: rings)
        } else if meaning.layer != .areas {
            for line in lines { features.add(meaning, line: line[...]) }
        }
        if let border = meaning.border { for line in lines { features.add(border, line: line[...]) } }
    }

    /// The rings that close. A hole counts only if the ring around it closed too.
    private func rings() -> [[GridPoint]] {
        var ends: [GridPoint: [Int]] = [:]
        for (number, line) in lines.enumerated() where line.count > 1 {
            for end in [line[0], line[line.count - 1]] { ends[end, default: []].append(number) }
        }
        var isUsed = lines.map { $0.count < 2 }
        var outers: [[GridPoint]] = []
        var inners: [[GridPoint]] = []
        for first in lines.indices where !isUsed[first] {
            isUsed[first] = true
            var ring = lines[first]
            while let end = ring.last, end != ring[0], let next = ends[end]?.popLast() {
                guard !isUsed[next] else { continue }
                isUsed[next] = true
                ring += lines[next][0] == end ? lines[next].dropFirst() : lines[next].dropLast().reversed()[...]
            }
            guard ring.count >= 4, ring.popLast() == ring[0] else { continue }
            if innerLines.contains(first) { inners.append(ring) } else { outers.append(ring) }
        }
        let boxes = outers.map { Box(around: $0[...]) }
        return outers + inners.filter { hole in boxes.contains { $0.touches(Box(hole[0])) } }
    }
}
