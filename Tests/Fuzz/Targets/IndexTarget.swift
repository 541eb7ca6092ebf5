import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixMotion
import PinfixRecords

/// An input that begins as an index does is used as it stands, and any damage stops at a checksum. Any other is a
/// packed index (see `unpack`), whose checksums are made right so that the decoding behind them is reached.
func fuzzIndex(_ trial: Trial) throws {
    let isPacked = trial.bytes.first != IndexFormat.magic.first
    var file = isPacked ? unpack(trial.bytes) : trial.bytes
    let geocoder = Geocoder(indexPaths: [try Scratch.file("index", holding: file)])
    let status = geocoder.indexes(verifying: true)[0]
    if let problem = status.problem { requireOneLine(problem.message) }
    guard let header = status.header else {
        return require(geocoder.address(of: nowhere).indexProblem != nil, "an index that is left out is reported")
    }
    require(!isPacked || status.problem == nil, "right checksums pass", status)

    let questions = (0..<3).map { _ in
        (
            place: somewhere(in: header, trial),
            accuracy: trial.pick([nil, Metres(5), Metres(20), Metres(100), Metres(5000)])
        )
    }
    let answers = questions.map { geocoder.address(of: $0.place, accuracy: $0.accuracy) }
    var fix = Fix(coordinate: questions[0].place, time: Timestamp(unixMilliseconds: 0))
    (fix.course, fix.metresPerSecond) = (Degrees(Double(trial.number(0...359))), Double(trial.number(1...20)))
    requireSane(geocoder.address(of: fix.coordinate, accuracy: questions[0].accuracy, travel: Travel(of: fix)))
    answers.forEach(requireSane)
    let limit = trial.number(0...20)
    let streets = geocoder.streets(
        southWest: questions[0].place.moved(by: Metres(500), towards: Degrees(225)),
        northEast: questions[0].place.moved(by: Metres(500), towards: Degrees(45)), limit: limit)
    require(streets.count <= limit, "no more streets come than were asked for")

    if trial.oneIn(4) {
        let paths = [status.path, try Scratch.file("twin", holding: file)]
        let both = Geocoder(indexPaths: paths)
        requireSane(both.address(of: questions[0].place, accuracy: questions[0].accuracy))
        require(paths.compactMap(both.successor).count <= 1, "two indexes do not supersede each other")
    }

    guard status.problem == nil, trial.oneIn(4) else { return }
    file[trial.number(0...header.pageCount * IndexFormat.pageSize - 1)] ^= 1 << trial.number(0...7)
    let damaged = Geocoder(indexPaths: [try Scratch.file("damaged", holding: file)])
    let answer = damaged.address(of: questions[0].place, accuracy: questions[0].accuracy)
    require(answer == answers[0] || answer.indexProblem != nil, "a flipped bit never changes an answer unseen", answer)
    require(damaged.indexes(verifying: true)[0].problem != nil, "verifying finds a flipped bit")
}

private let nowhere = Coordinate(latitude: 0, longitude: 0)!

/// A packed index is the first page's bytes 16 to 400, then the other pages. Little of it is padding, so mutations
/// land where they count.
private func unpack(_ packed: [UInt8]) -> [UInt8] {
    let size = IndexFormat.pageSize
    var file = IndexFormat.magic + packed.prefix(384)
    file += repeatElement(0, count: size - file.count)
    file += packed.dropFirst(384)
    file += repeatElement(0, count: -file.count & (size - 1))
    let buildID = file.read(28..<36) { $0.uint64() }
    for page in 0..<file.count / size {
        let start = page * size
        let checksum = IndexFormat.checksum(of: Array(file[start..<start + size]), page: page, buildID: buildID)
        for byte in 0..<8 {
            file[start + IndexFormat.payloadSize + byte] = UInt8(truncatingIfNeeded: checksum >> (8 * byte))
        }
    }
    return file
}

/// A place in or near the box of one of the layers.
private func somewhere(in header: IndexHeader, _ trial: Trial) -> Coordinate {
    let box = header[trial.pick(Layer.allCases + [.houses, .interpolations, .streets, .buildings])].box
    let margin = trial.pick([0, 2000, 50_000])
    let point = GridPoint(
        x: box.west + trial.number(-margin...abs(box.width) + margin),
        y: box.south + trial.number(-margin...abs(box.height) + margin))
    return point.coordinate ?? nowhere
}

private func requireSane(_ address: Address) {
    let parts = [
        address.houseNumber, address.road, address.city, address.state, address.postcode, address.country,
        address.countryCode, address.line1, address.line2, address.text, address.alternative, address.place,
        address.district, address.unit, address.houseName, address.roadRef,
    ]
    require(!parts.contains(""), "a part that is not known is nil, never empty", address)
    let isAtHouse = address.match == .house || address.match == .interpolated
    require(isAtHouse || address.houseNumber == nil, "only a house has a number", address)
    require((0..<21e6).contains(address.distance?.value ?? 0), "a distance fits on Earth", address)
    var record = Record(time: Timestamp(unixMilliseconds: 0), event: "address")
    record.add(address)
    requireOneLine(record.line(.json))
}
