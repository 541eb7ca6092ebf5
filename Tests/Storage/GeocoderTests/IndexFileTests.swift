import Foundation
import Geo
import PinfixLinux
import PinfixSimulator
import Testing

@testable import Geocoder
@testable import PinfixAddressIndex

private func town(street: String = "Row") -> TestMap {
    let map = TestMap()
    for row in 0..<20 {
        map.street("\(street) \(row)", north: Double(row) * 60)
        for house in 0..<40 {
            map.square(Double(house) * 25, Double(row) * 60 + 15, radius: 6, "#\(house)|@\(street) \(row)")
        }
    }
    return map
}

private func contents(_ path: String) throws -> [UInt8] { Array(try Data(contentsOf: URL(fileURLWithPath: path))) }

private func answers(_ map: TestMap, bytes: [UInt8]) throws -> [Address] {
    try Data(bytes).write(to: URL(fileURLWithPath: map.folder + "/copy"))
    let geocoder = Geocoder(indexPaths: [map.folder + "/copy"])
    return (0..<20).map { geocoder.address(of: map.point(Double($0) * 40 - 200, Double($0) * 60 + 15)) }
}

private func lookUp(_ point: Coordinate, in file: IndexFile) -> Address {
    var address = Address(match: .none)
    let builtIn = BuiltInPlaces(point: point, borders: Borders())
    Lookup(files: [file], builtIn: builtIn, query: QueryPoint(GridPoint(point)), accuracy: nil, travel: nil)
        .describe(in: &address)
    return address
}

@Test func spillingChangesNoByte() throws {
    let map = town()
    #expect(try contents(map.build(memoryLimit: 300)) == contents(map.build(memoryLimit: 1 << 24)))
}

@Test func damageIsNeverSilent() throws {
    let map = town()
    let bytes = try contents(map.build())
    let intact = try answers(map, bytes: bytes)
    var copies = [0, 7, 4096, bytes.count - 1].map { Array(bytes.prefix($0)) }
    for position in Array(0..<40) + stride(from: 40, to: bytes.count, by: 509) {
        copies.append(bytes)
        copies[copies.count - 1][position] ^= 1 << (position % 8)
    }
    copies.append(bytes)
    for offset in 4096..<8192 { copies[copies.count - 1].swapAt(offset, offset + 4096) }
    for copy in copies {
        let found = try answers(map, bytes: copy)
        #expect(zip(found, intact).allSatisfy { $0 == $1 || ($0.indexProblem != nil && $0.match == .town) })
        #expect(found.contains { $0.indexProblem != nil })
    }
}

private func resealed(_ bytes: [UInt8], buildID: UInt64) -> [UInt8] {
    (0..<bytes.count / 4096).flatMap { page in
        let payload = Array(bytes[(page * 4096)...].prefix(4088))
        let checksum = IndexFormat.checksum(of: payload, page: page, buildID: buildID)
        return payload + withUnsafeBytes(of: checksum.littleEndian, Array.init)
    }
}

@Test func nonsenseBehindGoodChecksumsIsSurvived() throws {
    let map = town()
    let path = try map.build()
    let (bytes, buildID) = (try contents(path), try IndexFile(path: path).header.buildID)
    var random = SeededRandom(seed: 2)
    for _ in 0..<40 {
        var copy = bytes
        for _ in 0..<200 { copy[.random(in: 4096..<copy.count, using: &random)] = .random(in: 0...255, using: &random) }
        #expect(try answers(map, bytes: resealed(copy, buildID: buildID)).allSatisfy { $0.match != .none })
    }
    var newer = bytes
    newer[16] = 99
    #expect(try answers(map, bytes: resealed(newer, buildID: buildID))[0].indexProblem?.contains("format 99") == true)
}

@Test func aFileCutShortWhileOpenIsDamageNotACrash() throws {
    let map = town()
    let file = try IndexFile(path: map.build())
    #expect(truncate(file.path, 0) == 0)
    _ = lookUp(map.origin, in: file)
    #expect(file.takeDamage()?.message.contains("while in use") == true)
}

private enum Mishap: CaseIterable {
    case emptied, cutInsideAPage, zeroed, overwrittenByAnother, unreadable

    func befall(_ path: String) throws {
        let size = try contents(path).count
        switch self {
        case .emptied: #expect(truncate(path, 0) == 0)
        case .cutInsideAPage: #expect(truncate(path, 6000) == 0)
        case .zeroed: try overwrite(path, with: [UInt8](repeating: 0, count: size))
        case .overwrittenByAnother:
            let other = town(street: "Way")
            try withExtendedLifetime(other) { try overwrite(path, with: contents(other.build())) }
        case .unreadable:
            // With a folder behind the index's descriptor, every read fails as it does on a broken disk.
            let folder = open("/", O_RDONLY)
            defer { close(folder) }
            let descriptor = try #require(descriptors(for: path).first)
            #expect(dup2(folder, descriptor) == descriptor)
        }
    }

    private func overwrite(_ path: String, with bytes: [UInt8]) throws {
        let file = try #require(FileHandle(forWritingAtPath: path))
        try file.write(contentsOf: bytes)
        try file.close()
    }
}

private func descriptors(for path: String) throws -> [CInt] {
    try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd").compactMap { CInt($0) }.filter {
        (try? FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\($0)"))?.hasSuffix(path) == true
    }
}

@Test(arguments: Mishap.allCases, [false, true])
private func harmToAnOpenIndexIsReportedAndNeverMisread(mishap: Mishap, isBatch: Bool) throws {
    let map = town()
    let path = try map.build()
    defer { withExtendedLifetime(map) {} }
    let points = (0..<20).map { map.point(Double($0) * 50, Double($0) * 60 + 15) }
    let intact = points.map { Geocoder(indexPaths: [path]).address(of: $0) }
    let cache = PageCache()
    let file = try IndexFile(path: path, cache: cache)
    for _ in 0..<(isBatch ? PageCache.batchLength : 0) { cache.endLookup() }
    func answer(_ point: Coordinate) -> Address? {
        defer { cache.endLookup() }
        let address = lookUp(point, in: file)
        return file.takeDamage() == nil ? address : nil
    }
    #expect(answer(points[0]) == intact[0])
    try mishap.befall(path)
    let found = points.map(answer)
    // A batch may still answer from pages that it checked before.
    #expect(zip(found, intact).allSatisfy { $0 == nil || (isBatch && $0 == $1) })
    #expect(found.contains(nil))
    #expect(file.verify() != nil)
}

@Test(arguments: [Mishap.emptied, .cutInsideAPage, .zeroed, .unreadable])
private func aHarmedIndexYieldsToTheTownsUntilItIsMended(mishap: Mishap) throws {
    let map = town()
    let path = try map.build()
    let bytes = try contents(path)
    let geocoder = Geocoder(indexPaths: [path])
    geocoder.refresh()
    let intact = geocoder.address(of: map.origin)
    try mishap.befall(path)
    let harmed = geocoder.address(of: map.origin)
    #expect(harmed.match == .town && harmed.indexProblem?.contains(path) == true)
    if mishap != .unreadable { try Data(bytes).write(to: URL(fileURLWithPath: path), options: .atomic) }
    geocoder.refresh()
    #expect(geocoder.address(of: map.origin) == intact)
}

@Test func anIndexChangesNoSignalHandlerAndIsNotMapped() throws {
    let map = town()
    let path = try map.build()
    let geocoder = Geocoder(indexPaths: [path])
    defer { withExtendedLifetime((map, geocoder)) {} }
    #expect(geocoder.address(of: map.origin).match == .house)
    #expect(geocoder.indexes(verifying: true)[0].problem == nil)
    #expect(signalHandlers() == handlersBeforeAnyIndex)
    #expect(try !String(contentsOfFile: "/proc/self/maps", encoding: .utf8).contains(path))
}

@Test func theCacheHoldsPagesOnlyWhileABatchRuns() {
    let cache = PageCache()
    var reads = 0
    func lookUp(keys: Range<Int>) {
        for key in keys {
            let page = cache.page(forKey: key) { page in
                reads += 1
                page = Array("\(key)".utf8)
                return true
            }
            #expect(page == Array("\(key)".utf8))
        }
        cache.endLookup()
    }
    for _ in 0..<2 * PageCache.batchLength {
        cache.refresh()
        lookUp(keys: 0..<10)
        #expect(cache.slots.isEmpty)
    }
    for _ in 0..<PageCache.batchLength { lookUp(keys: 0..<10) }
    cache.refresh()
    reads = 0
    lookUp(keys: 0..<10)
    #expect(reads == 0)
    lookUp(keys: 0..<2000)
    #expect(cache.slots.count == PageCache.slotsForBatch)
    cache.refresh()
    #expect(cache.slots.isEmpty)
}

@Test func theBestOfSeveralIndexesWins() throws {
    let (west, east) = (TestMap(), TestMap())
    west.node(0, 0, "#1|@West")
    east.node(20, 0, "#2|@East")
    let geocoder = Geocoder(indexPaths: [try west.build(), east.folder, east.folder + "/absent"])
    #expect(geocoder.address(of: west.point(15, 0)).road == "West")
    try east.build()
    geocoder.refresh()
    #expect([5, 15].map { geocoder.address(of: west.point($0, 0)).road } == ["West", "East"])
    #expect(geocoder.indexes().map { $0.problem?.status } == [nil, nil, .missingInput])
}

@Test func theChecksumIsXXH64() {
    let payload = (0..<4088).map { UInt8($0 % 251) }
    #expect(XXHash64.hash(payload, wordCount: 511, seed: 7) == 0xF058_A96B_671F_28F2)
}

@Test func anOutlineThatRetracesItselfCannotSwellTheIndex() throws {
    let map = TestMap()
    let corners = [map.node(0, 0), map.node(90_000, 70_000), map.node(-60_000, 80_000)]
    map.way(nodes: (0...300).map { corners[$0 % 3] }, "place=city|name=Scribble")
    map.node(0, -10, "#1|@Main")
    #expect(try contents(map.build()).count < 200_000)
}

@Test func theLongestTagsFitTheirPages() throws {
    let map = TestMap()
    let keys = ["housenumber", "street", "city", "postcode", "state", "place", "suburb", "unit", "housename"]
    func text(_ house: Int, _ key: String) -> String { "\(house)\(key)" + String(repeating: "𝄞", count: 240) }
    for house in 0..<40 {
        let ring = (0..<64).map { Double($0) * .pi / 32 }.map { (Double(house) * 30 + 10 * cos($0), 10 * sin($0)) }
        map.ring(ring, keys.map { "addr:\($0)=" + text(house, $0) }.joined(separator: "|"))
    }
    let geocoder = try map.geocoder()
    for house in 0..<40 {
        let address = geocoder.address(of: map.point(Double(house) * 30, 0))
        #expect([address.houseNumber, address.houseName] == [text(house, "housenumber"), text(house, "housename")])
    }
}

@Test(arguments: ["0", "007", "63", "64", "999999999", "12345678901234567890", "-1", "１"])
func aNumberComesBackAsItWasWritten(number: String) throws {
    let map = TestMap()
    map.node(0, 0, "#" + number)
    #expect(try map.geocoder().address(of: map.origin).houseNumber == number)
}
