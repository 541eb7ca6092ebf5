import Geo
import PinfixAccuracy
import Testing

@Suite struct StatedErrorTests {
    @Test(
        arguments: [
            (Reading(), 6.5), (Reading(hdop: 2), 10.8), (Reading(satellites: 5), 6.5), (Reading(satellites: 4), 25.4),
            (Reading(satellites: 3), 100), (Reading(estimate: 85), 85.1), (Reading(estimate: 1), 6.5),
            (Reading(hdop: nil, estimate: 30), 30.3), (Reading(hdop: nil, estimate: 1), 6.5),
            (Reading(satellites: 3, estimate: 400), 400), (Reading(hdop: nil), nil),
        ] as [(Reading, Double?)])
    func aClaimStartsFromHDOPOrALargerEstimate(reading: Reading, metres: Double?) {
        var receiver = Receiver.heard()
        #expect(receiver.claim(for: reading, at: 0).stated == metres.map(Metres.init))
    }

    @Test(arguments: [Reading(satellites: 4), Reading(estimate: 25)])
    func aCountOrAnEstimateHoldsForTenSeconds(reading: Reading) {
        var receiver = Receiver.heard()
        let claims = receiver.claims(at: [0, 10, 11]) { $0 == 0 ? reading : Reading(satellites: nil) }
        #expect(claims.map(\.stated) == [Metres(25.4), Metres(25.4), Receiver.plain])
    }

    @Test func aStartAddsAnErrorThatFades() {
        var receiver = Receiver(start: 0)
        let claims = receiver.claims(at: [0, 3, 20, 119, 120]) { _ in Reading(strength: 45) }
        #expect(claims.map(\.stated?.value) == [21.2, 14, 7.5, 7.5, 6.5])
    }

    @Test(arguments: [(7.0, false, 7.0), (nil, false, 10), (nil, true, 100)] as [(Double?, Bool, Double)])
    func aStoredClaimHasOneValue(stated: Double?, isWeak: Bool, metres: Double) {
        let claim = AccuracyClaim(stated: stated.map(Metres.init), isWeak: isWeak)
        #expect([claim.assumed, claim.withoutDoubt, claim.wander].allSatisfy { $0 == Metres(metres) })
    }
}

@Suite struct DoubtTests {
    /// Each is 20 m in 10 s, after the allowance for noise.
    static func slipping(_ second: Double) -> Reading { Reading(east: max(second, 0) * 2.122) }
    static func climbing(_ second: Double) -> Reading { Reading(height: 400 + max(second, 0) * 2.102) }

    @Test(
        arguments: [(46, 10, 0), (40, 10, 0), (34, 20, 40), (nil, 20, 40), (28, 40, 120), (15, 40, 120)]
            as [(Double?, Double, Double)])
    func aWeakerSignalMakesMoreOfTheSameContradiction(strength: Double?, fromSlip: Double, fromClimb: Double) {
        for (story, expected) in [(Self.slipping, fromSlip), (Self.climbing, fromClimb)] {
            var receiver = Receiver()
            let claims = receiver.claims(at: seconds(-30, 20)) { second in
                var reading = story(second)
                reading.strength = strength
                return reading
            }
            #expect(abs(claims.last!.doubt - expected) < 0.5)
        }
    }

    @Test(arguments: [0.1, 0.2, 1, 2]) func everyRateOfFixesFindsTheSameDoubt(step: Double) {
        var receiver = Receiver()
        #expect(abs(receiver.claims(at: seconds(-30, 20, by: step), Self.slipping).last!.doubt - 20) < 1.5)
    }

    @Test func heightsEveryFifthSecondFindTheSameDoubt() {
        var receiver = Receiver.heard()
        let claims = receiver.claims(at: seconds(0, 23)) { Int($0) % 5 == 0 ? Self.climbing($0) : Reading(height: nil) }
        #expect(abs(claims.last!.doubt - 40) < 0.5)
    }

    @Test func aStepAgainstTheStatedCourseIsSlip() {
        var receiver = Receiver()
        let claims = receiver.claims(at: seconds(0, 20)) { Reading(east: $0 * 5, speed: 5, course: 0) }
        #expect(claims.last!.doubt > 60)
    }

    @Test func aStrengthHoldsUntilTheNextOne() {
        var receiver = Receiver.heard { _ in Reading(strength: 28) }
        let claims = receiver.claims(at: seconds(0, 20)) { Reading(east: Self.slipping($0).east, strength: nil) }
        #expect(abs(claims.last!.doubt - 40) < 0.5)
    }

    @Test func anUnknownAccuracyStaysUnknownButIsAssumedToBeWorse() throws {
        var receiver = Receiver.heard()
        let claim = try #require(
            receiver.claims(at: seconds(0, 20)) { Reading(east: Self.slipping($0).east, hdop: nil) }.last)
        #expect(claim.stated == nil && claim.withoutDoubt == Metres(10) && abs(claim.doubt - 20) < 0.5)
    }

    @Test func doubtHalvesInThirtySecondsAndTheWanderInFiveMinutes() {
        var receiver = Receiver.heard()
        receiver.claims(at: seconds(0, 20)) { Reading(east: Self.slipping($0).east, strength: 28) }
        let later = receiver.claims(at: [50, 320]) { _ in Reading(strength: 28) }
        #expect(abs(later[0].doubt - 20) < 0.5 && later[1].doubt < 1)
        #expect(abs(later[1].wander.value - 21) < 0.5 && later[1].withoutDoubt == Receiver.plain)
    }

    @Test(arguments: [(40, 0), (37, 7), (34, 15), (25, 15), (nil, 0)] as [(Double?, Int)])
    func aWeakSignalMustBeHeardForAWhile(strength: Double?, wait: Int) {
        var receiver = Receiver.heard()
        receiver.estimator = AccuracyEstimator()
        for first in [0.0, 100] {
            receiver.estimator.beginListening()
            let claims = receiver.claims(at: seconds(first, first + 30)) { _ in Reading(strength: strength) }
            #expect(claims.count { $0.assumed > Metres(10) } == wait && claims.last?.wander == Receiver.plain)
        }
    }

    @Test func theDoubtOfAnEarlyStartIsNotRemembered() {
        var receiver = Receiver(start: 0)
        let claims = receiver.claims(at: seconds(0, 20)) { Reading(east: min($0, 9) * 5, strength: nil) }
        #expect(claims[9].doubt > 40 && claims[20].wander == claims[20].withoutDoubt)
    }

    @Test(arguments: 1...3, [0.0, 1, 2, 3]) func aBurstOfWildFixesIsDoubtedButNotRemembered(count: Int, first: Double) {
        var receiver = Receiver.heard()
        let claims = receiver.claims(at: seconds(0, 20)) {
            Reading(east: (first..<first + Double(count)).contains($0) ? 25_000 : 0)
        }
        #expect(claims[Int(first)].doubt > 40 && claims[20].wander == Receiver.plain)
    }

    @Test func aLeapLeavesOnlyModerateDoubt() {
        var receiver = Receiver.heard()
        let claims = receiver.claims(at: seconds(0, 60)) { _ in Reading(east: 194_000) }
        #expect(claims.allSatisfy { $0.wander < Metres(55) })
        #expect(claims[60].wander > Metres(12) && claims[60].wander < Metres(30))
    }
}

/// A receiver that tells the truth earns no doubt, even in a poor signal.
@Suite struct FalseDoubtTests {
    private func expectNoDoubt(at times: [Double], _ reading: (Double) -> Reading) {
        var receiver = Receiver()
        let claims = zip(times, receiver.claims(at: times, reading)).filter { $0.0 >= times[0] + 15 }
        #expect(claims.map(\.1.wander).max() == Receiver.plain)
    }

    @Test(arguments: [0.05, 0.1, 0.5, 1, 2, 5, 10, 30]) func atAnyRate(step: Double) {
        expectNoDoubt(at: seconds(0, 300, by: step), Reading.car)
    }

    @Test(arguments: [2.0, 3, 5, 11, 15, 600]) func acrossAGapOrANap(gap: Double) {
        expectNoDoubt(at: seconds(0, 30) + seconds(30 + gap, 90 + gap), Reading.car)
    }

    @Test(arguments: [-18.0, -3, -1, 1, 2, 3, 18, 3600]) func acrossAStepOfTheClock(step: Double) {
        expectNoDoubt(at: seconds(0, 90)) { second in
            var reading = Reading.car(at: second)
            if second > 30 { reading.clockOffset = step }
            return reading
        }
    }

    @Test(
        arguments: [\Reading.height, \.speed, \.course, \.strength] as [WritableKeyPath<Reading, Double?> & Sendable],
        [5, 1000])
    func withAValueThatIsSeldomStated(value: WritableKeyPath<Reading, Double?> & Sendable, period: Int) {
        expectNoDoubt(at: seconds(0, 120)) { second in
            var reading = Reading.car(at: second)
            if Int(second) % period != period - 1 { reading[keyPath: value] = nil }
            return reading
        }
    }

    @Test func withASpeedThatIsAlwaysZero() {
        expectNoDoubt(at: seconds(0, 120)) { second in
            var reading = Reading.car(at: second)
            reading.speed = 0
            return reading
        }
    }

    @Test(arguments: [(0.02, 6.0), (30, 5), (70, -15), (5, -50)]) func inAClimbWithAStrongSignal(
        speed: Double, rate: Double
    ) {
        expectNoDoubt(at: seconds(0, 120)) { second in
            Reading(
                north: speed * second, height: 8000 + rate * max(second - 30, 0), speed: speed, course: 0, strength: 42)
        }
    }

    @Test(arguments: [nil, 34] as [Double?]) func aLongClimbIsBelievedInAnySignal(strength: Double?) {
        var receiver = Receiver()
        let claims = receiver.claims(at: seconds(0, 300)) { Reading(height: 400 + 5 * $0, strength: strength) }
        #expect(claims[30].doubt > 90 && claims[300].stated == Receiver.plain)
    }
}
