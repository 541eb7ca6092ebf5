import Foundation
import Geo
import Geocoder
import PinfixIndexBuilder

/// The handler of each signal. SIGPIPE and SIGXFSZ are left out, because other tests in this process ignore them.
func signalHandlers() -> [UInt] {
    (1..<65).filter { $0 != SIGPIPE && $0 != SIGXFSZ }.map { (number: CInt) in
        var action = sigaction()
        sigaction(number, nil, &action)
        return unsafeBitCast(action.__sigaction_handler, to: UInt.self)
    }
}

/// A handler that is installed only once would be missed by all but the first test, so the first map takes note.
let handlersBeforeAnyIndex = signalHandlers()

/// A small map, drawn in metres east and north of an origin, and the index built from it.
final class TestMap {
    typealias Spot = (east: Double, north: Double)

    let origin: Coordinate
    let folder = NSTemporaryDirectory() + "pinfix-" + UUID().uuidString
    private var objects: [String] = []

    /// The default origin is in Vaduz.
    init(latitude: Double = 47.14, longitude: Double = 9.52) {
        _ = handlersBeforeAnyIndex
        origin = Coordinate(latitude: latitude, longitude: longitude)!
        try! FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
    }

    deinit { try? FileManager.default.removeItem(atPath: folder) }

    func point(_ east: Double, _ north: Double) -> Coordinate {
        origin.moved(by: Metres(hypot(east, north)), towards: Degrees(atan2(east, north) * 180 / .pi))
    }

    /// Tags are written "key=value|key=value", with "#" for "addr:housenumber=" and "@" for "addr:street=".
    @discardableResult func node(_ east: Double, _ north: Double, _ tags: String = "") -> Int {
        let at = point(east, north)
        return add("node", String(format: "lat='%.7f' lon='%.7f'", at.latitude, at.longitude), "", tags)
    }

    @discardableResult func way(nodes: [Int], _ tags: String = "") -> Int {
        add("way", "", nodes.map { "<nd ref='\($0)'/>" }.joined(), tags)
    }

    @discardableResult func street(_ name: String, north: Double, kind: String = "residential") -> Int {
        way(nodes: [node(-500, north), node(500, north)], "highway=\(kind)|name=\(name)")
    }

    @discardableResult func ring(_ spots: [Spot], _ tags: String = "") -> Int {
        let nodes = spots.map { node($0.east, $0.north) }
        return way(nodes: nodes + [nodes[0]], tags)
    }

    @discardableResult func square(_ east: Double, _ north: Double, radius: Double, _ tags: String = "") -> Int {
        ring([(-1, -1), (1, -1), (1, 1), (-1, 1)].map { (east + $0 * radius, north + $1 * radius) }, tags)
    }

    @discardableResult func relation(_ members: [(type: String, id: Int, role: String)], _ tags: String) -> Int {
        add("relation", "", members.map { "<member type='\($0)' ref='\($1)' role='\($2)'/>" }.joined(), tags)
    }

    /// Writes the objects last first, so every test also covers unsorted files.
    @discardableResult func build(as name: String = "map", memoryLimit: Int = 1 << 20) throws -> String {
        let xml = "<osm version='0.6'>" + objects.reversed().joined(separator: "\n") + "</osm>"
        try xml.write(toFile: folder + "/map.osm", atomically: false, encoding: .utf8)
        var build = IndexBuild(input: folder + "/map.osm", output: "\(folder)/\(name).pinfix")
        build.memoryLimit = memoryLimit
        _ = try build.run()
        return build.output
    }

    func geocoder() throws -> Geocoder { Geocoder(indexPaths: [try build()]) }

    private func add(_ element: String, _ attributes: String, _ members: String, _ tags: String) -> Int {
        let pairs = tags.replacing("#", with: "addr:housenumber=").replacing("@", with: "addr:street=")
            .split(separator: "|").map { $0.split(separator: "=") }.map { "<tag k='\($0[0])' v='\($0[1])'/>" }
        let id = (objects.count + 1) * (objects.count % 3 == 0 ? -1 : 1)
        objects.append("<\(element) id='\(id)' \(attributes)>\(members)\(pairs.joined())</\(element)>")
        return id
    }
}

extension Address {
    var summary: String { "\(match) \(line1 ?? city ?? "")" }
}
