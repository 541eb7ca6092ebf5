import Geo

/// One place, and everything that is stated by those sentences of an epoch that agree on it.
struct Claim {
    /// The standard limits GGA's count of satellites to 12, even when more are used.
    @inline(__always) private static var mostInGGA: Int { 12 }
    /// Places within this many metres count as one. Real receivers differ by tens of metres within an epoch.
    private static var samePlace: Double { 200 }

    /// The kinds of sentence that state this place. While it is empty, the other properties mean nothing.
    private(set) var backers: SentenceKinds = SentenceKinds()
    /// The highest `PositionSentence.authority` among the backers that call the position valid, or 0 if none does.
    private(set) var authority: UInt8 = 0
    private(set) var status: FixStatus = .void
    /// The most trusted backer. The coordinate, the altitude and `countOfSource` are taken from it.
    private var source: SentenceKind = .gll
    private(set) var coordinate: Coordinate?
    private(set) var altitude: Metres?
    private(set) var geoidSeparation: Metres?
    private(set) var hdop: Double?
    /// The satellites in use, as counted by `source` and by GNS.
    private var countOfSource: Int?
    private var countOfGNS: Int = 0
    private(set) var motion: Motion = Motion()
    private(set) var variation: Degrees?

    @inline(__always) var satellitesUsed: Int? {
        countOfSource == Self.mostInGGA ? max(Self.mostInGGA, countOfGNS) : countOfSource
    }

    @inline(__always) func isExactly(_ place: Coordinate?) -> Bool {
        guard let coordinate, let place else { return false }
        return coordinate.latitude == place.latitude && coordinate.longitude == place.longitude
    }

    /// Whether `place` is near enough to count as this claim's place.
    func admits(_ place: Coordinate) -> Bool {
        guard let coordinate else { return true }
        return coordinate.squareMetres(to: place) <= Self.samePlace * Self.samePlace
    }

    @_transparent mutating func add(_ sentence: PositionSentence, at place: Coordinate) {
        if backers.isEmpty || sentence.kind.rawValue < source.rawValue {
            coordinate = place
            source = sentence.kind
            altitude = sentence.altitude
            geoidSeparation = sentence.geoidSeparation
            countOfSource = sentence.satellitesUsed
            hdop = sentence.hdop ?? hdop
        } else if hdop == nil {
            hdop = sentence.hdop
        }
        // GGA and GNS have the same authority. If both come, the status is taken from the first GGA.
        if sentence.isValid, sentence.authority > authority || (sentence.kind == .gga && !backers.contains(.gga)) {
            authority = sentence.authority
            status = sentence.status
        }
        backers.insert(sentence.kind)
        if sentence.kind == .gns { countOfGNS = max(countOfGNS, sentence.satellitesUsed ?? 0) }
        motion.fillGaps(from: sentence.motion)
        if case .none = variation { variation = sentence.variation }
    }
}

extension Coordinate {
    /// The square of the distance to a nearby place, right to a few per cent.
    ///
    /// It uses a Taylor series for the cosine, because the compiler's check for allocations rejects a call into libm.
    @inline(never) func squareMetres(to other: Coordinate) -> Double {
        let metresPerDegree = 111_195.0
        let radians = latitude * (3.141_592_653_589_793 / 180)
        let square = radians * radians
        let cosine = 1 - square / 2 * (1 - square / 12 * (1 - square / 30))
        let degreesApart = abs(longitude - other.longitude)
        let east = min(degreesApart, 360 - degreesApart) * cosine * metresPerDegree
        let north = (latitude - other.latitude) * metresPerDegree
        return north * north + east * east
    }
}

/// The sentences of an epoch that state another place than the leading claim does.
///
/// This is rare, so it is kept outside `Draft`, which is cleared for every epoch.
struct Dissent {
    /// The second place that was stated.
    var rival: Claim = Claim()
    /// The sentences that agree with neither the leading claim nor its rival.
    var others: SentenceKinds = SentenceKinds()
}
