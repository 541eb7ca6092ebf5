import PinfixAddressIndex

/// Fills the `samples` layer with a thin selection of the houses that have a city tag.
///
/// A lookup takes the city of a house that has no such tag from the samples around it.
struct Samples: ~Copyable {
    /// In metres. It is half the distance within which a lookup searches for samples.
    private static let spacing: Double = 150
    /// Where the city changes, this many houses in a row are taken.
    /// A lookup prefers a city that two samples name.
    private static let afterChange: Int = 3

    let tree: TreeWriter
    /// The city field of the last sample.
    private var city: ByteBuffer = ByteBuffer()
    private var record: ByteBuffer = ByteBuffer()
    private var housesSinceChange: Int = 0
    private var lastSample: QueryPoint = QueryPoint(.origin)

    init(tree: TreeWriter) { self.tree = tree }

    /// Takes a house's record from `FeatureSink`. The houses must come in Hilbert order.
    mutating func consider(_ house: ByteReader) {
        var reader = house
        guard let parts = Attributes.read(from: &reader)?.parts else { return }
        // The city is the first of the parts. `cityField` includes its length.
        var afterCity = parts
        guard !afterCity.field().isAtEnd else { return }
        let cityField = parts.prefix(parts.remaining - afterCity.remaining)
        housesSinceChange = cityField.holdsSameBytes(as: city.reader) ? housesSinceChange + 1 : 0

        let centre = StoredShape(reader).box.centre.snapped(toShift: Layer.samples.gridShift)
        let offset = lastSample.offset(of: centre)
        let isFarEnough = dotProduct(offset, offset) > Self.spacing * Self.spacing
        guard housesSinceChange < Self.afterChange || isFarEnough else { return }
        city.replace(with: cityField)
        lastSample = QueryPoint(centre)

        record.removeAll()
        Attributes(layer: .samples, parts: cityField).write(to: &record)
        record.append(flag: false)
        record.append(Box(centre))
        record.append(line: [centre])
        tree.add(record.reader)
    }
}
