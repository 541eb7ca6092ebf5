import Foundation
import Geo
import PinfixControl
import PinfixReceiver
import PinfixRecords
import Testing

@testable import PinfixDoctor
@testable import PinfixLinux

private func status(_ keys: String) throws -> Status {
    let start = "2026-12-25T08:00:00Z status fix_time=2026-12-25T08:00:00Z lat=1 lon=2 took_s=1 "
    return try #require(Status(try Record(parsing: start + keys), satellites: []))
}

private func talking(heard: Int, isUsed: Bool = false) -> Observation {
    let sky = (0..<heard).map {
        Satellite(system: .gps, number: $0, elevation: nil, azimuth: nil, strength: 40, isUsed: isUsed)
    }
    return Observation(link: Link(path: "/p", baud: 9600, load: .carried), satellites: sky)
}

@Test(arguments: [
    (Observation(diagnosis: .locked("/p")), 0), (Observation(diagnosis: .silent("/p")), 5000),
    (Observation(diagnosis: .binary("/p")), 2500), (Observation(diagnosis: .noise("/p", baud: nil)), 20000),
    (talking(heard: 4), 1200), (talking(heard: 3), 10000),
])
func listeningEndsOnceEnoughIsKnown(observation: Observation, milliseconds: Int) {
    var timer = ListeningTimer(at: .zero, detectsBaud: true)
    let end = stride(from: 0, through: 60000, by: 100).first {
        timer.isOver(after: observation, at: .zero + .milliseconds($0))
    }
    #expect(end == milliseconds)
}

@Test func aReceiverThatComesAndGoesCannotKeepItGoing() {
    var timer = ListeningTimer(at: .zero, detectsBaud: true)
    let end = (0...60).first {
        timer.isOver(
            after: $0 % 2 == 0 ? talking(heard: 0) : Observation(diagnosis: .silent("/p")), at: .zero + .seconds($0))
    }
    #expect(end == 30)
}

@Test(arguments: [
    ("state=idle", "state=searching", true), ("state=done", "state=tracking", true),
    ("state=searching", "state=idle", true), ("state=searching", "state=done reason=stopped", true),
    ("state=tracking", "state=idle", true), ("state=error next_search_s=40", "state=searching", true),
    ("state=error next_search_s=1", "state=searching", false), ("state=searching", "state=done reason=accurate", false),
    ("state=searching", "state=error", false), ("state=tracking", "state=lost", false),
])
func aPressShowsInTheServicesState(before: String, after: String, isPress: Bool) throws {
    #expect(PanelCheck.showsPress(from: try status(before), to: try status(after)) == isPress)
}

@Test(arguments: [
    ("tty", 0o620, [], "sudo pinfix setup"), ("dialout", 0o660, [], "sudo usermod -aG dialout pi"),
    ("dialout", 0o660, ["pi"], "Log out and in again"), ("dialout", 0o600, ["pi"], "sudo chmod 660"),
])
func eachRefusalHasItsOwnRemedy(group: String, mode: Int, members: [String], remedy: String) {
    let rights = Rights(
        port: "/absent/ttyS0", permissions: mode_t(mode), group: Account(name: group, number: 5, members: members))
    #expect(rights.refusal(of: Rights.Login(user: "pi", groups: [])).lines(width: nil).joined().contains(remedy))
}
