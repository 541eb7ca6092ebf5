/// What the first page of an index says after its magic bytes and version.
package struct IndexHeader: Sendable {
    package struct Tree: Sendable {
        package var featureCount: Int = 0
        /// The levels of nodes above the leaves.
        package var depth: Int = 0
        package var root: Int = 0
        package var box: Box = .empty

        package init() {}
    }

    package var pageCount: Int = 0
    package var buildID: UInt64 = 0
    /// Where the index has anything to say.
    package var bounds: Box = .empty
    /// The name of the file that it was built from.
    package var source: String?
    package var language: String?
    /// When the map data was current, if the source said so.
    package var dataTime: String?
    package var trees: [Tree] = Layer.allCases.map { _ in Tree() }

    package init() {}

    init(reading reader: inout PageReader) {
        pageCount = Int(truncatingIfNeeded: reader.uint64())
        buildID = reader.uint64()
        var description = reader.field()
        bounds = Box(reading: &description)
        source = description.field().string
        language = description.field().string
        dataTime = description.field().string
        for layer in trees.indices {
            var field = reader.field()
            trees[layer].featureCount = field.varint()
            trees[layer].depth = field.varint()
            trees[layer].root = field.varint()
            trees[layer].box = Box(reading: &field)
        }
    }

    package subscript(layer: Layer) -> Tree {
        get { trees[layer.rawValue] }
        set { trees[layer.rawValue] = newValue }
    }
}
