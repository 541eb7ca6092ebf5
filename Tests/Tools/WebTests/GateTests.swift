import Geo
import PinfixHTTP
import PinfixLinux
import Testing

@testable import PinfixWeb

private func request(password: String) -> Request {
    var request = Request(method: "GET", path: "/")
    request.credentials = Request.Credentials(name: "pinfix", password: password)
    return request
}

private func host(_ number: Int) -> SocketAddress.Host {
    SocketAddress.Host(bytes: [10, 0, UInt8(number / 256), UInt8(number % 256)])
}

private let start = Instant(sinceStart: .seconds(100))

@Test func afterAWrongPasswordEvenTheRightOneWaitsLongerAndLonger() {
    var gate = Gate(password: Password("right"))
    var now = start
    for milliseconds in [250, 500, 1000, 2000, 2000] {
        #expect(gate.judge(request(password: "wrong"), from: host(1), isTrusted: false, at: now) == .askForPassword)
        let turn = now + .milliseconds(milliseconds)
        #expect(gate.judge(request(password: "right"), from: host(1), isTrusted: false, at: now) == .wait(until: turn))
        #expect(gate.judge(request(password: "right"), from: host(1), isTrusted: true, at: now) == .admit)
        #expect(gate.judge(request(password: "right"), from: host(2), isTrusted: false, at: now) == .admit)
        now = turn
        #expect(gate.judge(request(password: "right"), from: host(1), isTrusted: false, at: now) == .admit)
    }
    now = now + .seconds(600)
    _ = gate.judge(request(password: "wrong"), from: host(1), isTrusted: false, at: now)
    let forgiven = gate.judge(request(password: "right"), from: host(1), isTrusted: false, at: now)
    #expect(forgiven == .wait(until: now + .milliseconds(250)))
}

@Test func aGuesserWithManyAddressesGetsFewAnswers() {
    var gate = Gate(password: Password("right"))
    let verdicts = (0..<1000).map {
        gate.judge(request(password: "wrong"), from: host($0), isTrusted: false, at: start)
    }
    #expect(verdicts.count { $0 == .askForPassword } == 17)
}

@Test(arguments: ["", "r", "righ", "rightr", "rightright", "Right"])
func onlyTheWholePasswordIsAccepted(guess: String) {
    #expect(!Password("right").accepts(Request.Credentials(name: "pinfix", password: guess)))
}
