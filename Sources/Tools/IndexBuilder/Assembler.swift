import PinfixAddressIndex
import PinfixLinux

/// Joins ways with their nodes, and relations with their ways, and hands the resulting shapes to a `FeatureSink`.
///
/// A large extract does not fit in memory, so each join is a merge of sorted streams. That also means that the disk is
/// read and written in long stretches, which an SD card needs.
///
/// Every node of every needed way gets a slot number. A way's slots are consecutive, so sorting the nodes' positions
/// by slot puts them in the order in which the ways need them.
struct Assembler: ~Copyable {
    private let extract: Extract
    private let features: FeatureSink
    private let context: BuildContext
    /// Keyed by node id. Each record is a slot that needs the node, and a byte that is 1 if it needs the node's house.
    private let requests: Sorter
    /// Keyed by a way's first slot. Each record is the number of slots, the attributes, the name of the associated
    /// street, and the way's `Parent`s.
    private let neededWays: Sorter
    /// Keyed by slot. Each record is the node's position, followed by its house's attributes if they were requested.
    private let slots: Sorter
    /// Keyed by relation id. Each record is a byte that is 1 for an inner way, and then one stretch of that way.
    private let outlines: Sorter
    /// The record of the current node or way.
    private var object: ByteBuffer = ByteBuffer()
    /// The street name that an `associatedStreet` relation gives the current object.
    private var street: ByteBuffer = ByteBuffer()
    /// The relations whose outline the current way is part of.
    private var parents: [Parent] = []
    /// The node ids of the current way.
    private var wayNodes: ByteBuffer = ByteBuffer()
    private(set) var missingNodes: MissingNodes = MissingNodes()

    init(_ extract: Extract, into features: FeatureSink, context: BuildContext) {
        self.extract = extract
        self.features = features
        self.context = context
        requests = Sorter(context)
        neededWays = Sorter(context)
        slots = Sorter(context)
        outlines = Sorter(context)
    }

    mutating func run() throws(Failure) {
        try requestNodes()
        try placeNodes()
        try shapeWays()
        try shapeRelations()
    }

    /// Picks the ways that give a feature or belong to a relation, and requests their nodes.
    private mutating func requestNodes() throws(Failure) {
        var ways = extract.ways.drain()
        var memberships = extract.wayMemberships.drain()
        var slot = 0
        while let id = ways.key {
            try context.step(.selecting, of: extract.ways.count)
            readWay(&ways, id: id)
            readMemberships(&memberships, of: id)
            var nodes = wayNodes.reader
            let attributeList = object.reader
            if nodes.isAtEnd, MissingNodes.counts(attributeList) { missingNodes.waysLeftOut += 1 }
            guard !attributeList.isAtEnd || !parents.isEmpty, !nodes.isAtEnd else { continue }
            // An interpolation line needs the house numbers of its nodes.
            let needsHouses = Attributes.first(.interpolations, among: attributeList) != nil
            let first = slot
            var node = 0
            while !nodes.isAtEnd {
                node &+= nodes.signedVarint()
                requests.add(id: node) { record in
                    record.append(varint: slot)
                    record.append(flag: needsHouses)
                }
                slot += 1
            }
            neededWays.add(id: first) { record in
                record.append(varint: slot - first)
                record.append(field: attributeList)
                record.append(field: street.reader)
                for parent in parents {
                    record.append(signedVarint: parent.id)
                    record.append(flag: parent.isInner)
                }
            }
        }
        neededWays.close()
    }

    /// Adds the features that are single nodes, and answers the ways' requests.
    private mutating func placeNodes() throws(Failure) {
        var nodes = extract.nodes.drain()
        var memberships = extract.nodeMemberships.drain()
        var requested = requests.drain()
        while let id = nodes.key {
            try context.step(.locating, of: extract.nodes.count)
            object.removeAll()
            // A node may come several times, with and without its tags. The longest record is the one with tags.
            nodes.forEach(at: id) { record in
                if record.remaining > object.count { object.replace(with: record) }
            }
            var attributeList = object.reader
            let position = attributeList.take(GridPoint.storedSize)
            var house: Attributes?
            if !attributeList.isAtEnd { readMemberships(&memberships, of: id) }
            while var attributes = Attributes.read(from: &attributeList) {
                if attributes.layer == .houses {
                    attributes.name = attributes.name.or(street.reader)
                    if !attributes.number.isAtEnd { house = attributes }
                }
                features.add(attributes, at: GridPoint(stored: position))
            }
            requested.forEach(at: id) { request in
                let slot = request.varint()
                let needsHouse = request.flag()
                slots.add(id: slot) { record in
                    record.append(position)
                    if needsHouse { house?.write(to: &record) }
                }
            }
        }
    }

    /// Adds the features that are ways, and passes each way on to the relations that it is part of.
    private mutating func shapeWays() throws(Failure) {
        var ways = neededWays.drain()
        var located = slots.drain()
        var way = WayShape()
        while let first = ways.key {
            try context.step(.shaping, of: neededWays.count)
            var record = ways.payload
            way.read(from: &located, slots: first..<first + UInt64(record.varint()))
            var attributeList = record.field()
            let associatedStreet = record.field()
            if !way.isWhole, MissingNodes.counts(attributeList) {
                if way.points.isEmpty { missingNodes.waysLeftOut += 1 } else { missingNodes.waysCutShort += 1 }
            }
            while var attributes = Attributes.read(from: &attributeList) {
                if attributes.layer == .houses || attributes.layer == .interpolations {
                    attributes.name = attributes.name.or(associatedStreet)
                }
                // The ways of a boundary often repeat its tags. A closed one, such as an island's coast, must not
                // become a country or a state of its own.
                let hasParents = !record.isAtEnd
                let isPartOfBoundary = attributes.layer == .areas && hasParents
                if !isPartOfBoundary || !AreaKind.administrative.contains(attributes.kind) {
                    way.add(attributes, to: features)
                }
            }
            while !record.isAtEnd {
                let parent = Parent(id: record.signedVarint(), isInner: record.flag())
                for stretch in way.stretches {
                    outlines.add(id: parent.id) { record in
                        record.append(flag: parent.isInner)
                        record.append(line: way.points[stretch])
                    }
                }
            }
            ways.advance()
        }
    }

    /// Adds the features that are relations.
    private mutating func shapeRelations() throws(Failure) {
        var relations = extract.relations.drain()
        var stretches = outlines.drain()
        var memberships = extract.relationMemberships.drain()
        while let id = relations.key {
            try context.step(.joining, of: extract.relations.count)
            var outline = Outline()
            stretches.forEach(at: id) { outline.add(isInner: $0.flag(), line: $0.line()) }
            readMemberships(&memberships, of: id)
            var attributeList = relations.payload
            while var attributes = Attributes.read(from: &attributeList) {
                if attributes.layer == .houses { attributes.name = attributes.name.or(street.reader) }
                outline.add(attributes, to: features)
            }
            relations.advance()
        }
    }

    /// Fills `object` with the way's attributes, and `wayNodes` with its node ids.
    ///
    /// Overpass may write a way several times, without its tags or without its nodes, so the copies are merged.
    private mutating func readWay(_ ways: inout SortedRecords, id: UInt64) {
        object.removeAll()
        wayNodes.removeAll()
        ways.forEach(at: id) { record in
            let attributeList = record.field()
            if !attributeList.isAtEnd { object.replace(with: attributeList) }
            if !record.isAtEnd { wayNodes.replace(with: record) }
        }
    }

    /// Fills `street` and `parents` from the relations that refer to the object.
    private mutating func readMemberships(_ memberships: inout SortedRecords, of id: UInt64) {
        street.removeAll()
        parents.removeAll(keepingCapacity: true)
        memberships.forEach(at: id) { record in
            let membership = Extract.Membership(rawValue: record.byte())
            if membership == .house {
                // If a house is in several street relations, the first one counts.
                if street.count == 0 { street.append(record) }
            } else {
                let parent = Parent(id: record.signedVarint(), isInner: membership == .inner)
                if !parents.contains(parent) { parents.append(parent) }
            }
        }
    }
}

/// A relation that a way is part of. An inner way outlines a hole.
private struct Parent: Equatable {
    let id: Int
    let isInner: Bool
}

/// Counts the streets, houses and areas whose nodes are not all in the extract.
struct MissingNodes {
    var waysLeftOut: Int = 0
    var waysCutShort: Int = 0

    /// Whether a way with this attribute list is counted. A building with no address and no name is not missed.
    static func counts(_ attributeList: ByteReader) -> Bool {
        var reader = attributeList
        guard let first = Attributes.read(from: &reader) else { return false }
        return first.layer != .buildings
    }

    var warning: String? {
        func ways(_ count: Int) -> String { count == 1 ? "1 way is" : "\(count) ways are" }
        var losses: [String] = []
        if waysLeftOut > 0 { losses.append(ways(waysLeftOut) + " left out") }
        if waysCutShort > 0 { losses.append(ways(waysCutShort) + " kept only in part") }
        guard !losses.isEmpty else { return nil }
        var sentences = ["The extract lacks nodes, so \(losses.joined(separator: " and "))."]
        if waysLeftOut > 0 { sentences.append(ExtractFile.overpassAdvice) }
        sentences.append("At the edge of a clipped extract, some loss is usual.")
        return sentences.joined(separator: " ")
    }
}
