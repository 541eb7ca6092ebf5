import Glibc

/// The GPS satellites over a simulated receiver, in the order in which it finds them.
struct Constellation: Sendable {
    private struct Member {
        var number: Int
        var phase: Double
        var azimuth: Double
    }

    static let count: Int = 11
    private static let perPage: Int = 4
    private static let orbitSeconds: Double = 43_082

    private let members: [Member]

    init(seed: UInt64) {
        var random = SeededRandom(seed: seed)
        var numbers = Array(1...32)
        members = (0..<Self.count).map { _ in
            Member(
                number: numbers.remove(at: Int(random.next() % UInt64(numbers.count))),
                phase: random.number(in: 0...Double.pi), azimuth: random.number(in: 0...360))
        }
    }

    func writeGSA(_ reception: Reception, to writer: inout SentenceWriter) {
        writer.begin("GPGSA")
        writer.add(letter: "A")
        writer.add(reception.used >= 4 ? 3 : reception.hasFix ? 2 : 1)
        for member in members.prefix(reception.used) { writer.add(member.number, width: 2) }
        writer.skip(12 - reception.used)
        writer.add(min(reception.hdop * 1.8, 99.99), decimals: 2)
        writer.add(reception.hdop, decimals: 2)
        writer.add(min(reception.hdop * 1.5, 99.99), decimals: 2)
        writer.end()
    }

    /// Before its first fix a receiver lists only what it hears, and knows no directions.
    func writeGSV(
        _ reception: Reception, knowsDirections: Bool, seconds: Double, random: inout SeededRandom,
        to writer: inout SentenceWriter
    ) {
        let listed = knowsDirections ? Self.count : reception.heard
        let pages = max(1, (listed + Self.perPage - 1) / Self.perPage)
        let turns = seconds / Self.orbitSeconds
        for page in 0..<pages {
            writer.begin("GPGSV")
            writer.add(pages)
            writer.add(page + 1)
            writer.add(listed, width: 2)
            for index in page * Self.perPage..<min(listed, (page + 1) * Self.perPage) {
                let member = members[index]
                let elevation = 45 - 38 * cos(2 * (member.phase + turns * .pi))
                let strength = 26 + elevation / 4 + random.deviate()
                writer.add(member.number, width: 2)
                writer.add(knowsDirections ? Int(elevation) : nil, width: 2)
                writer.add(knowsDirections ? Int(member.azimuth + turns * 360) % 360 : nil, width: 3)
                writer.add(index < reception.heard ? Int(strength) : nil, width: 2)
            }
            writer.end()
        }
    }
}
