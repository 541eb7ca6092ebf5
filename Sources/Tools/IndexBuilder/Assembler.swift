import Geocoder
import PinfixLinux

/// Gives ways their nodes and relations their ways.
///
/// Each step merges sorted streams, so the disk is read and written in long stretches, which an SD card needs.
struct Assembler: ~Copyable {
    private let extract: Extract
    private let features: FeatureSink
    private let progress: BuildProgress
    /// By node id: which slot asks for it, and in the lowest bit whether it asks for the house number too.
    private let requests: Sorter
    /// By the slot of its first node: a way that is needed. Each node of each such way has a slot.
    private let neededWays: Sorter
    /// By slot: the node's position, then perhaps its house.
    private let slots: Sorter
    /// By relation id: whether a way is inner, then a stretch of it.
    private let outlines: Sorter
    private var street: ByteBuffer = ByteBuffer()
    private var node: ByteBuffer = ByteBuffer()

    init(_ extract: Extract, into features: FeatureSink, scratch: Scratch, progress: BuildProgress) {
        self.extract = extract
        self.features = features
        self.progress = progress
        requests = Sorter(scratch)
        neededWays = Sorter(scratch)
        slots = Sorter(scratch)
        outlines = Sorter(scratch)
    }

    mutating func run() throws(Failure) {
        try requestNodes()
        try placeNodes()
        try shapeWays()
        try shapeRelations()
    }

    private mutating func requestNodes() throws(Failure) {
        var ways = extract.ways.drain()
        var memberships = extract.wayMemberships.drain()
        var way: [UInt8] = []
        var parents: [Int] = []
        var slot = 0
        while let id = ways.key {
            try progress.step(.selecting, of: extract.ways.count)
            // Files that were joined together may hold a way twice.
            ways.forEach(at: id) { record in way.replaceSubrange(0..., with: record.rest) }
            readMemberships(&memberships, of: id, parents: &parents)
            way.withUnsafeBytes { bytes in
                var record = ByteReader(bytes)
                let meanings = record.field()
                guard !meanings.isAtEnd || !parents.isEmpty, !record.isAtEnd else { return }
                let wantsNumbers = Meaning.first(.interpolations, among: meanings) == nil ? 0 : 1
                let first = slot
                var node = 0
                while !record.isAtEnd {
                    node &+= record.signedVarint()
                    requests.add(id: node) { $0.append(varint: slot << 1 | wantsNumbers) }
                    slot += 1
                }
                let name = street.reader
                neededWays.add(id: first) { record in
                    record.append(varint: slot - first)
                    record.append(field: meanings)
                    record.append(field: name)
                    for parent in parents { record.append(signedVarint: parent) }
                }
            }
        }
        neededWays.close()
    }

    private mutating func placeNodes() throws(Failure) {
        var nodes = extract.nodes.drain()
        var memberships = extract.nodeMemberships.drain()
        var requested = requests.drain()
        var unused: [Int] = []
        while let id = nodes.key {
            try progress.step(.locating, of: extract.nodes.count)
            node.removeAll()
            nodes.forEach(at: id) { record in
                guard record.remaining > node.count else { return }
                node.removeAll()
                node.append(record.rest)
            }
            var meanings = node.reader
            let position = meanings.take(8)
            var house: Meaning?
            if !meanings.isAtEnd { readMemberships(&memberships, of: id, parents: &unused) }
            while var meaning = Meaning(reading: &meanings) {
                if meaning.layer == .houses {
                    meaning.name = meaning.name.or(street.reader)
                    house = meaning
                }
                features.add(meaning, at: GridPoint(stored: position))
            }
            requested.forEach(at: id) { request in
                let slot = request.varint()
                slots.add(id: slot >> 1) { record in
                    record.append(position.rest)
                    if slot & 1 == 1 { house?.write(to: &record) }
                }
            }
        }
    }

    private mutating func shapeWays() throws(Failure) {
        var ways = neededWays.drain()
        var located = slots.drain()
        var way = WayShape()
        while let first = ways.key {
            try progress.step(.shaping, of: neededWays.count)
            var record = ways.payload
            way.read(from: &located, slots: first..<first + UInt64(record.varint()))
            var meanings = record.field()
            let associatedStreet = record.field()
            while var meaning = Meaning(reading: &meanings) {
                if meaning.layer == .houses || meaning.layer == .interpolations {
                    meaning.name = meaning.name.or(associatedStreet)
                }
                // The ways of a boundary repeat its tags, and an island among them is no country of its own.
                let isPartOfBoundary = meaning.layer == .areas && !record.isAtEnd
                if !isPartOfBoundary || !AreaKind.administrative.contains(meaning.kind) {
                    way.add(meaning, to: features)
                }
            }
            while !record.isAtEnd {
                let parent = record.signedVarint()
                for stretch in way.stretches {
                    outlines.add(id: parent >> 1) { record in
                        record.append(byte: UInt8(parent & 1))
                        record.append(line: way.points[stretch])
                    }
                }
            }
            ways.advance()
        }
    }

    private mutating func shapeRelations() throws(Failure) {
        var relations = extract.relations.drain()
        var stretches = outlines.drain()
        var memberships = extract.relationMemberships.drain()
        var unused: [Int] = []
        while let id = relations.key {
            try progress.step(.joining, of: extract.relations.count)
            var outline = Outline()
            stretches.forEach(at: id) { outline.add(isInner: $0.byte() == 1, line: $0.line()) }
            readMemberships(&memberships, of: id, parents: &unused)
            var meanings = relations.payload
            while var meaning = Meaning(reading: &meanings) {
                if meaning.layer == .houses { meaning.name = meaning.name.or(street.reader) }
                outline.add(meaning, to: features)
            }
            relations.advance()
        }
    }

    /// Leaves the object's associated street in `street`. A parent is a relation's id, and in the lowest bit "inner".
    private mutating func readMemberships(_ memberships: inout SortedRecords, of id: UInt64, parents: inout [Int]) {
        street.removeAll()
        parents.removeAll(keepingCapacity: true)
        memberships.forEach(at: id) { record in
            let membership = record.byte()
            if membership == Extract.Membership.house.rawValue {
                if street.count == 0 { street.append(record.rest) }
            } else if case let parent = record.signedVarint() &<< 1 | Int(membership), parents.last != parent {
                parents.append(parent)
            }
        }
    }
}
