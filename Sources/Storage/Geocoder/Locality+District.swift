import Geo
import PinfixAddressIndex

// Finds the district in the countries where a letter goes astray without it.
extension Locality {
    /// In metres. A position further than this from a village's node is only "near" the village.
    static let villageReach: Double = 500

    /// Completes `address.district`, which so far comes from the object's own tag or from one boundary.
    func completeDistrict(
        of address: inout Address, from feature: Feature?, areas: [Feature], rule: Levels.DistrictRule
    ) {
        switch rule {
        case .optional:
            return
        case .required:
            if address.district == nil { address.district = neighboursDistrict(for: address) }
        case .wardAndQuarter:
            let ward = address.district ?? neighboursDistrict(for: address)
            // Level 9 is a 町, and level 10 one of its 丁目.
            let mapped = [9, 10].map { areas.first(ofKinds: [$0])?[.name] }
            let quarter = feature?[.addressPlace].map { [$0] } ?? mapped
            address.district = Self.join([ward] + quarter, leavingOut: address.road)
        case .village:
            if address.district == nil { address.district = village(of: address, from: feature) }
        }
    }

    private func neighboursDistrict(for address: Address) -> String? {
        address.match == .town ? nil : neighbours.district()
    }

    /// Returns the village that the object's tags name, or else the one that the position is in.
    ///
    /// Returns nil if the address names it already, as its city or in place of a street.
    private func village(of address: Address, from feature: Feature?) -> String? {
        var name = feature?[.addressPlace]
        if name == nil, let node = nearestSettlementNode(), node.distance <= Self.villageReach {
            if node.feature.kind == SettlementKind.village.rawValue { name = node.feature[.name] }
        }
        return Name.areSame(name, address.city) || Name.areSame(name, address.road) ? nil : name
    }

    /// Joins names that run from large to small. Each is written once, though 桜野町二丁目 repeats its 町.
    private static func join(_ names: [String?], leavingOut road: String?) -> String? {
        var parts: [String] = []
        for case let name? in names where name != road {
            if parts.contains(where: { Name($0).contains(Name(name)) }) { continue }
            parts.removeAll { Name(name).contains(Name($0)) }
            parts.append(name)
        }
        return parts.isEmpty ? nil : parts.joined(separator: " ")
    }
}
