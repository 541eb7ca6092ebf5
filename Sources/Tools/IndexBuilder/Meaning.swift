import Geocoder

/// What an object stands for in the index, apart from its shape. An object may have several meanings.
struct Meaning {
    var layer: Layer
    var kind: UInt8 = 0
    /// A house number, or the rule of an interpolation line.
    var number: RawReader = .empty
    var name: RawReader = .empty
    /// The label's parts after the name, as fields.
    var locality: RawReader = .empty

    init(_ layer: Layer, kind: UInt8 = 0, number: RawReader = .empty, name: RawReader = .empty) {
        self.layer = layer
        self.kind = kind
        self.number = number
        self.name = name
    }

    init?(reading reader: inout RawReader) {
        guard !reader.isAtEnd, let layer = Layer(rawValue: Int(reader.byte())) else { return nil }
        self.layer = layer
        kind = reader.byte()
        number = reader.field()
        name = reader.field()
        locality = reader.field()
    }

    /// What the outline of a country means, whether or not it closes.
    var border: Meaning? {
        guard layer == .areas, kind == AreaKind.country else { return nil }
        var border = Meaning(.borders)
        border.locality = locality
        return border
    }

    func write(to writer: inout ByteBuffer) {
        writer.append(byte: UInt8(layer.rawValue))
        writer.append(byte: kind)
        writer.append(field: number)
        writer.append(field: name)
        writer.append(field: locality)
    }

    static func first(_ layer: Layer, among meanings: RawReader) -> Meaning? {
        var reader = meanings
        while let meaning = Meaning(reading: &reader) { if meaning.layer == layer { return meaning } }
        return nil
    }
}
