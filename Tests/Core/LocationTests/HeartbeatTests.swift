import Geo
import PinfixLocation
import Testing

private func gaps(_ times: [Double]) -> [Double] { zip(times.dropFirst(), times).map { $0 - $1 } }

@Suite struct HeartbeatTests {
    @Test(arguments: [Mode.track, .significant], [10, 60, 400])
    func aStandingReceiverGivesCurrentPositions(mode: Mode, heartbeat: Int) {
        var rig = Rig(mode) { $0.heartbeat = .seconds(heartbeat) }
        rig.feed(Reading(), times: 2000)
        let times = rig.times(of: "position")
        #expect(gaps(times + [2000]).allSatisfy { $0 <= Double(heartbeat) })
        #expect(gaps(times).allSatisfy { $0 >= Double(heartbeat) - 3 })
        // A track's first fix is written a second late, when the next one has borne it out.
        #expect(rig.positions.map { seconds($0.fix.time) }.dropFirst() == times.dropFirst())
        #expect(rig.events == (mode == .track ? ["paused"] : []))
        if heartbeat >= 60 { #expect(rig.secondsOpen < 700) }
    }

    @Test(arguments: [Mode.track, .significant]) func noFixMeansNoHeartbeat(mode: Mode) {
        var rig = Rig(mode) { $0.heartbeat = .seconds(20) }
        rig.feed(Reading())
        rig.noFix(for: 1000)
        #expect(rig.positions.count == 1)
        rig.feed(Reading(), times: 21)
        #expect(rig.positions.count >= 2)
    }

    @Test(arguments: [0, 1.4]) func deferralHidesNoHeartbeat(speed: Double) {
        var rig = Rig(.track) {
            $0.heartbeat = .seconds(60)
            $0.deferDistance = Metres(5000)
            $0.autoPause = false
        }
        rig.feed((0..<600).map { Reading(east: Double($0) * speed, speed: speed) })
        let flushes = rig.times(of: "flush")
        #expect(gaps([0] + flushes + [600]).allSatisfy { $0 <= 60 } && flushes.count <= 12)
    }
}
