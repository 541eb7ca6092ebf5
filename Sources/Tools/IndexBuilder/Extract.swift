import PinfixAddressIndex
import PinfixCOsmium
import PinfixLinux

/// An extract's nodes, ways and relations, sorted by id in scratch files.
///
/// The file is read in one pass, and its objects may come in any order.
final class Extract {
    /// The role in which a relation refers to an object. It is the first byte of a membership record.
    enum Membership: UInt8 {
        /// The way is part of the relation's outline, or of a hole in it. The relation's id follows.
        case outer, inner
        /// The object is a house of the relation's street. The street's name follows.
        case house
    }

    /// If a street relation has no name, this many of its ways are tried for one. Some of them may lie outside the
    /// extract, or have no name either.
    private static let mostWaysToAsk: Int = 8

    /// Each record is the node's position, followed by its attribute list.
    let nodes: Sorter
    /// Each record is the way's attribute list as a field, followed by the differences between its node ids.
    let ways: Sorter
    /// Each record is an attribute list. Relations that give no feature are left out.
    let relations: Sorter
    /// These three are keyed by the member's id. Each record starts with a `Membership`.
    let nodeMemberships: Sorter
    let wayMemberships: Sorter
    let relationMemberships: Sorter
    /// Keyed by the id of a street's way. Each record lists the houses of a street relation that has no name.
    private let unnamedStreets: Sorter
    private var houses: ByteBuffer = ByteBuffer()
    private var streetName: ByteBuffer = ByteBuffer()
    private(set) var translations: Translations = Translations()

    init(_ file: ExtractFile, context: BuildContext) throws(Failure) {
        nodes = Sorter(context)
        ways = Sorter(context)
        relations = Sorter(context)
        nodeMemberships = Sorter(context)
        wayMemberships = Sorter(context)
        relationMemberships = Sorter(context)
        unnamedStreets = Sorter(context)
        var classifier = Classifier(language: context.build.language)
        var object = pinfix_osm_object()
        while try file.read(into: &object) {
            try context.step(.reading) { file.shareRead }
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

    private func add(node: pinfix_osm_reference, attributeList: ByteReader) {
        guard node.has_position else { return }
        nodes.add(id: Int(node.id)) { record in
            record.append(fixed: node.x)
            record.append(fixed: node.y)
            record.append(attributeList)
        }
    }

    /// Keeps even a way that gives no feature, because a relation later in the file may be made of it.
    private func add(way: pinfix_osm_object, attributeList: ByteReader) {
        ways.add(id: Int(way.identity.id)) { record in
            record.append(field: attributeList)
            var previous = 0
            for node in way.members {
                record.append(signedVarint: Int(node.id) &- previous)
                previous = Int(node.id)
            }
        }
        // Some files give the positions of a way's nodes within the way.
        for node in way.members { add(node: node, attributeList: .empty) }
    }

    private func add(relation: pinfix_osm_object, attributeList: ByteReader) {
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

    /// Gives the houses of a street relation their street. If the relation has no name, `nameStreets` does it later.
    private func add(street relation: pinfix_osm_object, name: ByteReader) {
        houses.removeAll()
        for member in relation.members where !member.plays("street") {
            houses.append(byte: member.type)
            houses.append(signedVarint: Int(member.id))
        }
        guard name.isAtEnd else { return assign(houses.reader, to: name) }
        for way in relation.members.filter({ $0.isWay && $0.plays("street") }).prefix(Self.mostWaysToAsk) {
            unnamedStreets.add(id: Int(way.id)) { $0.append(houses.reader) }
        }
    }

    /// Gives the houses of each unnamed street relation the name of the street's way.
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

    /// `houses` lists the type and the id of each house.
    private func assign(_ houses: ByteReader, to street: ByteReader) {
        var list = houses
        while !list.isAtEnd {
            let memberships =
                switch Unicode.Scalar(list.byte()) {
                case "n": nodeMemberships
                case "w": wayMemberships
                default: relationMemberships
                }
            memberships.add(id: list.signedVarint()) { record in
                record.append(byte: Membership.house.rawValue)
                record.append(street)
            }
        }
    }
}
