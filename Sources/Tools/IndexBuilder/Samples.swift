import Geocoder

/// Picks, from houses in Hilbert order, enough of those that name their city to speak for the ones that do not.
struct Samples {
    private static let spacing: Int = 48

    let tree: TreeWriter
    private var city: [UInt8] = []
    private var sinceLast: Int = Self.spacing

    init(tree: TreeWriter) { self.tree = tree }

    mutating func consider(_ house: RawReader) {
        sinceLast += 1
        guard var locality = Meaning.first(.houses, among: house)?.locality, case let name = locality.field(),
            !name.isAtEnd,
            sinceLast >= Self.spacing || (sinceLast >= Self.spacing / 4 && !name.rest.elementsEqual(city))
        else { return }
        city = Array(name.rest)
        sinceLast = 0
        tree.add(house)
    }
}
