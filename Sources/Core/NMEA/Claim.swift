import Geo

/// What the sentences of an epoch that agree on one place state about it.
struct Claim {
    /// GGA's count is defined as 00 to 12.
    @inline(__always) private static var mostInGGA: Int { 12 }

    /// The kinds of sentence that state the place. The rest means nothing while it is empty.
    private(set) var backers: SentenceKinds = SentenceKinds()
    /// The highest authority among those that say that it was measured.
    private(set) var authority: UInt8 = 0
    private(set) var status: FixStatus = .void
    private var source: SentenceKind = .gll
    private(set) var coordinate: Coordinate?
    private(set) var altitude: Metres?
    private(set) var geoidSeparation: Metres?
    private(set) var hdop: Double?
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

    func admits(_ place: Coordinate) -> Bool {
        guard let coordinate else { return true }
        // Real receivers differ by tens of metres between the sentences of one instant.
        return coordinate.squareMetres(to: place) <= 200 * 200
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
    /// The square of the distance, which is right to a few per cent nearby. It calls nothing that might allocate.
    @inline(never) func squareMetres(to other: Coordinate) -> Double {
        let metresPerDegree = 111_195.0
        let radians = latitude * (3.141_592_653_589_793 / 180)
        let square = radians * radians
        let cosine = 1 - square / 2 * (1 - square / 12 * (1 - square / 30))
        let turn = abs(longitude - other.longitude)
        let east = min(turn, 360 - turn) * cosine * metresPerDegree
        let north = (latitude - other.latitude) * metresPerDegree
        return north * north + east * east
    }
}

/// The places that an epoch states beside its first. It lies outside the draft, which is cleared for every epoch.
struct Dissent {
    var rival: Claim = Claim()
    /// The sentences that agree with neither.
    var others: SentenceKinds = SentenceKinds()
}
