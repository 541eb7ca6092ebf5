import Foundation
import PinfixKit
import PinfixLinux
import PinfixSimulator
import Testing

let vaduz = Coordinate(latitude: 47.13927, longitude: 9.5225)!
let north = vaduz.moved(by: Metres(400), towards: Degrees(0))
let halfway = Region(name: "halfway", centre: vaduz.moved(by: Metres(200), towards: Degrees(0)), radius: Metres(60))

func configured(_ change: (inout GPS.Configuration) -> Void = { _ in }) -> GPS.Configuration {
    var configuration = GPS.Configuration()
    configuration.indexPaths = []
    configuration.warmUp = .zero
    change(&configuration)
    return configuration
}

/// A warm receiver that sets out from Vaduz.
func receiver(_ legs: [Leg], hasCompass: Bool = false) -> SimulatedReceiver {
    var setup = SimulatedReceiver.Setup(route: .journey(legs))
    (setup.start, setup.isWarm, setup.hasCompass) = (vaduz, true, hasCompass)
    return SimulatedReceiver(setup)
}

/// A file that lasts as long as the object.
final class Log: Sendable {
    let path = NSTemporaryDirectory() + "/pinfix-\(UUID()).nmea"

    init(_ bytes: [UInt8]) throws { try Data(bytes).write(to: URL(fileURLWithPath: path)) }

    convenience init(of receiver: SimulatedReceiver) throws {
        var (receiver, bytes) = (receiver, [UInt8]())
        while !receiver.hasArrived { bytes += receiver.nextEpoch() }
        try self.init(bytes)
    }

    deinit { unlink(path) }
}

/// Runs `body` with the path of a pseudo-terminal on which `receiver` talks.
func withPort<Result>(_ receiver: SimulatedReceiver?, _ body: (String) async throws -> Result) async throws -> Result {
    let terminal = try PseudoTerminal()
    let (controller, path) = (terminal.controller, terminal.path)
    let talker = Task {
        guard var receiver else { return }
        try await until { !descriptors(for: path).isEmpty }
        while true {
            try await Task.sleep(for: .seconds(1))
            _ = try? controller.writeSome(receiver.nextEpoch()[...])
        }
    }
    defer { withExtendedLifetime(terminal) { talker.cancel() } }
    return try await body(path)
}

/// The descriptors that this process has open on `path`.
func descriptors(for path: String) -> [String] {
    let (numbers, target) = ((try? Files.names(in: "/proc/self/fd")) ?? [], Files.resolved(path) ?? path)
    return numbers.filter { Files.resolved("/proc/self/fd/\($0)") == target }
}

/// The suite's time limit ends a wait that has failed.
func until(_ condition: () -> Bool) async throws {
    while !condition() { try await Task.sleep(for: .milliseconds(10)) }
}

extension AsyncSequence {
    func all() async throws -> [Element] { try await reduce(into: []) { $0.append($1) } }
}

func code(of body: () async throws -> some Any) async -> GPSError.Code? {
    do { _ = try await body() } catch { return (error as? GPSError)?.code }
    return nil
}
