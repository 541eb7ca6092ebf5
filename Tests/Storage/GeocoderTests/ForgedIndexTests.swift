import Foundation
import Geo
import Geocoder
import PinfixAddressIndex
import Testing

private func fixed(_ number: some FixedWidthInteger) -> [UInt8] {
    withUnsafeBytes(of: number.littleEndian) { Array($0) }
}

private func varint(_ number: UInt) -> [UInt8] {
    number < 128 ? [UInt8(number)] : [UInt8(number & 127) | 128] + varint(number >> 7)
}

private func field(_ parts: [UInt8]...) -> [UInt8] { varint(UInt(parts.joined().count)) + parts.joined() }

private let box = [-1000, -1000, 1000, 1000].flatMap { fixed(Int32($0)) }
private let origin = Coordinate(latitude: 0, longitude: 0)!

/// An index with right checksums, in which every layer's tree begins at `root`.
private func forge(root: [UInt8], depth: UInt8, version: Int32, in map: TestMap) throws -> Geocoder {
    var header = IndexFormat.magic
    for part in [fixed(version), fixed(2), fixed(0), field(box)] { header += part }
    for _ in Layer.allCases { header += field([1, depth], varint(4096), box) }
    var file: [UInt8] = []
    for (page, content) in [header, root].enumerated() {
        let payload = content + [UInt8](repeating: 0, count: IndexFormat.payloadSize - content.count)
        file += payload + fixed(IndexFormat.checksum(of: payload, page: page, buildID: 0))
    }
    try Data(file).write(to: URL(fileURLWithPath: map.folder + "/forged.pinfix"))
    return Geocoder(indexPaths: [map.folder])
}

@Test(.timeLimit(.minutes(1)), arguments: [1, 2, 3]) func linksThatFormALoopAreDamage(version: Int32) throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    let node: [UInt8] = [16] + repeatElement(box + fixed(4096), count: 16).joined()
    let address = try forge(root: node, depth: 12, version: version, in: map).address(of: origin)
    #expect(address.match == .none)
    #expect(address.indexProblem?.contains("its links form a loop") == true)
}

@Test(arguments: [UInt.max, UInt.max - 1, 1 << 63])
func pointsFarOffTheGlobeOverflowNothing(step: UInt) throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    let leaf: [[UInt8]] = [[1, 0, 0, 255, 255], field(), field([0, 0, 0, 2, 0, 0], varint(step), varint(4000))]
    let geocoder = try forge(root: Array(leaf.joined()), depth: 0, version: 1, in: map)
    let corner = origin.moved(by: Metres(100), towards: Degrees(45))
    #expect(geocoder.streets(southWest: origin, northEast: corner, limit: 10).isEmpty)
    #expect(geocoder.address(of: origin).indexProblem == nil)
}

@Test(arguments: [UInt.max, UInt.max >> 1, 1 << 63, 129])
func countsBeyondThePageReadNothingOutsideIt(count: UInt) throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    let start: [UInt8] = [1, 0, 0, 255, 255] + field()
    let feature = field([0, 0], varint(count))
    // The last bytes of the page hold the feature.
    let leaf = start + field([UInt8](repeating: 0, count: 4088 - start.count - feature.count - 6)) + feature
    let root = [2, 0, 0, 0, 0] + leaf.dropFirst()
    #expect(root.count == IndexFormat.payloadSize)
    #expect(try forge(root: root, depth: 0, version: 2, in: map).address(of: origin).indexProblem == nil)
}

/// Every layer holds the same ring, so it is at once the house and the building next to it.
@Test(arguments: [0, 1, 2, 64, 200] as [UInt], [0, 1, 255] as [UInt8])
func aBuildingOfAnyShapeAndKindGivesAnAnswer(corners: UInt, kind: UInt8) throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    let points = (0..<180).map { UInt8(truncatingIfNeeded: $0 * 97) }
    let leaf: [[UInt8]] = [
        [1, 0, 0, 255, 255], field([0], field([kind])), field([1, 3], varint(2 * corners + 1), points),
    ]
    let geocoder = try forge(root: Array(leaf.joined()), depth: 0, version: 3, in: map)
    for accuracy in [0.0, 20] {
        #expect(geocoder.address(of: origin, accuracy: Metres(accuracy)).indexProblem == nil)
    }
}
