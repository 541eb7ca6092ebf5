import Geo
import PinfixLocation
import Testing

private func compass(true trueHeading: Double? = nil, magnetic: Double? = nil, variation: Double? = nil)
    -> CompassReading
{
    var reading = CompassReading()
    reading.trueHeading = trueHeading.map(Degrees.init(_:))
    reading.magneticHeading = magnetic.map(Degrees.init(_:))
    reading.variation = variation.map(Degrees.init(_:))
    return reading
}

@Suite struct HeadingTests {
    @Test(
        arguments: [
            (compass(true: 10), nil, [10, nil], .compass), (compass(magnetic: 10), nil, [nil, 10], .compass),
            (compass(magnetic: 358, variation: 3), -20, [1, 358], .compass),
            (compass(magnetic: 2), -5, [357, 2], .compass),
            (compass(true: 1), 3, [1, 358], .compass), (compass(true: 360), nil, [0, nil], .compass),
            (compass(), nil, [90, nil], .course), (compass(variation: 2), nil, [90, 88], .course),
        ] as [(CompassReading, Double?, [Double?], Heading.Source)])
    func worksOutTrueAndMagnetic(reading: CompassReading, declination: Double?, both: [Double?], source: Heading.Source)
    {
        var rig = Rig { $0.declination = declination.map(Degrees.init(_:)) }
        var epoch = Reading(speed: 5, course: 90).epoch(at: 1)
        epoch.compass = reading
        rig.feed(epoch)
        let heading = rig.locator.latest?.heading
        #expect([heading?.trueNorth?.value, heading?.magnetic?.value] == both && heading?.source == source)
    }

    @Test(arguments: [(0, false), (0.4, false), (nil, false), (0.5, true)] as [(Double?, Bool)])
    func aStandingReceiverHasNoCourse(speed: Double?, hasCourse: Bool) throws {
        var rig = Rig()
        rig.feed(Reading(speed: speed, course: 90))
        let position = try #require(rig.locator.latest)
        #expect((position.fix.course != nil) == hasCourse && (position.heading != nil) == hasCourse)
    }

    @Test(arguments: [(5, [1, 5, 6]), (0, [1, 2, 4, 5, 6]), (nil, [])] as [(Double?, [Double])])
    func filtersTurnsAcrossNorthEvenWithNoFix(filter: Double?, expected: [Double]) {
        var rig = Rig(.track) { $0.headingFilter = filter.map(Degrees.init(_:)) }
        for degrees in [358.0, 359, 359, 2, 3, 357] {
            var epoch = Epoch()
            epoch.compass = compass(true: degrees)
            rig.feed(epoch)
        }
        #expect(rig.times(of: "heading") == expected)
    }

    @Test func fallsBackToTheCourseWhenTheCompassFallsSilent() {
        var rig = Rig(.track) { ($0.distanceFilter, $0.headingFilter) = (Metres(0), Degrees(30)) }
        var epoch = Reading(speed: 1, course: 90).epoch(at: 1)
        epoch.compass = compass(true: 80)
        rig.feed(epoch)
        rig.feed(Reading(speed: 1, course: 90), times: 4)
        #expect(rig.positions.map(\.heading?.source) == [.compass, .compass, .compass, .compass, .course])
        #expect(rig.times(of: "heading") == [1, 5])
    }
}
