import Geocoder
import PinfixCOsmium
import PinfixLinux

/// A map sorted onto the disk, in one pass and whatever the order of its objects.
final class Extract {
    /// Why a relation refers to an object.
    enum Membership: UInt8 {
        /// The relation's id follows.
        case outer, inner
        /// The street's name follows.
        case house
    }

    /// By id: the position, then the attributes.
    let nodes: Sorter
    /// By id: the attributes as a field, then the ids of the nodes.
    let ways: Sorter
    /// By id: the attributes, of relations that have any.
    let relations: Sorter
    /// By the member's id: a `Membership`.
    let nodeMemberships: Sorter
    let wayMemberships: Sorter
    let relationMemberships: Sorter
    /// By the id of a street's way: the houses of an `associatedStreet` relation that has no name of its own.
    private let unnamedStreets: Sorter
    private var houses: ByteBuffer = ByteBuffer()
    private var streetName: ByteBuffer = ByteBuffer()
    private(set) var translations: Translations = Translations()

    init(_ map: MapFile, context: BuildContext) throws(Failure) {
        nodes = Sorter(context)
        ways = Sorter(context)
        relations = Sorter(context)
        nodeMemberships = Sorter(context)
        wayMemberships = Sorter(context)
        relationMemberships = Sorter(context)
        unnamedStreets = Sorter(context)
        var classifier = Classifier(language: context.build.language)
        var object = pinfix_osm_object()
        while try map.read(into: &object) {
            try context.step(.reading) { map.shareRead }
            if object.identity.isNode {
                add(node: object.identity, attributeList: classifier.attributeList(ofTags: object.tagBytes, on: .node))
            } else if object.identity.isWay {
                add(way: object, attributeList: classifier.attributeList(ofTags: object.tagBytes, on: .way))
            } else {
                add(relation: object, attributeList: classifier.attributeList(ofTags: object.tagBytes, on: .relation))
                if let name = classifier.associatedStreet { add(street: object, name: name) }
            }
        }
        translations = classifier.translations
        nameStreets()
        for sorter in [nodes, ways, relations, nodeMemberships, wayMemberships, relationMemberships] { sorter.close() }
    }

    private func add(node: pinfix_osm_reference, attributeList: RawReader) {
        guard node.has_position else { return }
        nodes.add(id: Int(node.id)) { record in
            record.append(fixed: node.x)
            record.append(fixed: node.y)
            record.append(attributeList)
        }
    }

    /// Even a way that gives no feature is kept, for a relation that comes later may be made of it.
    private func add(way: pinfix_osm_object, attributeList: RawReader) {
        ways.add(id: Int(way.identity.id)) { record in
            record.append(field: attributeList)
            var previous = 0
            for node in way.members {
                record.append(signedVarint: Int(node.id) &- previous)
                previous = Int(node.id)
            }
        }
        for node in way.members { add(node: node, attributeList: .empty) }
    }

    private func add(relation: pinfix_osm_object, attributeList: RawReader) {
        guard !attributeList.isAtEnd else { return }
        relations.add(id: Int(relation.identity.id)) { $0.append(attributeList) }
        for member in relation.members where member.isWay {
            let isInner = member.plays("inner") || member.plays("enclave")
            guard isInner || ["outer", "", "outline", "perimeter", "exclave"].contains(where: member.plays) else {
                continue
            }
            wayMemberships.add(id: Int(member.id)) { record in
                record.append(byte: (isInner ? Membership.inner : .outer).rawValue)
                record.append(signedVarint: Int(relation.identity.id))
            }
        }
    }

    private func add(street relation: pinfix_osm_object, name: RawReader) {
        houses.removeAll()
        for member in relation.members where !member.plays("street") {
            houses.append(byte: member.type)
            houses.append(signedVarint: Int(member.id))
        }
        guard name.isAtEnd else { return assign(houses.reader, to: name) }
        // Some of the street's ways may lie outside the extract, or have no name.
        for way in relation.members.filter({ $0.isWay && $0.plays("street") }).prefix(8) {
            unnamedStreets.add(id: Int(way.id)) { $0.append(houses.reader) }
        }
    }

    private func nameStreets() {
        var streets = unnamedStreets.sorted()
        guard streets.key != nil else { return }
        var all = ways.sorted()
        while let id = streets.key {
            streetName.removeAll()
            all.forEach(at: id) { way in
                if let street = Attributes.first(.streets, among: way.field()) { streetName.replace(with: street.name) }
            }
            streets.forEach(at: id) { if streetName.count > 0 { assign($0, to: streetName.reader) } }
        }
    }

    private func assign(_ houses: RawReader, to street: RawReader) {
        var list = houses
        while !list.isAtEnd {
            let type = Unicode.Scalar(list.byte())
            let memberships = type == "n" ? nodeMemberships : type == "w" ? wayMemberships : relationMemberships
            memberships.add(id: list.signedVarint()) { record in
                record.append(byte: Membership.house.rawValue)
                record.append(street)
            }
        }
    }
}
