import Foundation
import PinfixKit
import PinfixSimulator
import Testing

private let standing: [Leg] = [.stay(seconds: 100_000)]

@Suite(.timeLimit(.minutes(2))) struct PortTests {
    @Test func thePortIsClosedWhenAFixReturns() async throws {
        try await withPort(receiver(standing)) { path in
            let gps = GPS(.device(path), configuration: configured())
            for _ in 0..<2 {
                let position = try await gps.fix()
                #expect(position.coordinate.distance(to: vaduz) < Metres(3))
                #expect(descriptors(for: path).isEmpty)
            }
        }
    }

    @Test func aServiceThatDoesNotRunIsNoReceiver() async {
        #expect(await code { try await GPS(.service(socket: "/nonexistent/control")).fix() } == .noReceiver)
    }

    @Test func theWarmUpWidensTheAccuracy() async throws {
        try await withPort(receiver(standing)) { path in
            let plain = try await GPS(.device(path), configuration: configured()).fix()
            let warmed = try await GPS(.device(path), configuration: configured { $0.warmUp = .seconds(5) }).fix()
            #expect(try #require(warmed.accuracy) > #require(plain.accuracy) + Metres(0.5))
        }
    }

    @Test(arguments: [true, false])
    func cancellationClosesThePortBeforeItThrows(isSearch: Bool) async throws {
        try await withPort(nil) { path in
            let gps = GPS(.device(path), configuration: configured { $0.timeout = .seconds(3600) })
            let task = Task { isSearch ? [try await gps.fix()] : try await gps.positions().all() }
            try await until { !descriptors(for: path).isEmpty }
            task.cancel()
            await #expect(throws: CancellationError.self) { try await task.value }
            #expect(descriptors(for: path).isEmpty)
        }
    }

    @Test func leavingALoopClosesThePort() async throws {
        try await withPort(receiver(standing)) { path in
            let positions = GPS(.device(path), configuration: configured()).positions()
            #expect(descriptors(for: path).isEmpty)
            var iterator: Optional = positions.makeAsyncIterator()
            _ = try await iterator?.next()
            #expect(descriptors(for: path).count == 1)
            iterator = nil
            try await until { descriptors(for: path).isEmpty }
        }
    }

    @Test func callersShareOnePortAndAnotherGPSFindsItBusy() async throws {
        let legs: [Leg] = [.stay(seconds: 8), .travel(to: north, metresPerSecond: 20)] + standing
        try await withPort(receiver(legs)) { path in
            let gps = GPS(.device(path), configuration: configured { $0.regions = [halfway] })
            async let crossings = gps.regionEvents().prefix(2).all()
            var positions = gps.positions().makeAsyncIterator()
            _ = try await positions.next()
            _ = try await gps.fix()
            #expect(descriptors(for: path).count == 1)
            #expect(await code { try await GPS(.device(path)).fix() } == .busy)
            while try await positions.next()?.regions != ["halfway"] {}
            let kinds = try await crossings.map(\.kind)
            #expect(kinds == [.enter, .exit])
        }
    }

    /// There are more of them than the cooperative pool has threads.
    @Test func waitingCallersBlockNoOtherTask() async throws {
        try await withPort(nil) { path in
            let gps = GPS(.device(path), configuration: configured { $0.timeout = .seconds(3600) })
            let tasks = (0..<ProcessInfo.processInfo.processorCount * 4).map { _ in Task { try await gps.fix() } }
            try await until { !descriptors(for: path).isEmpty }
            let address = try await Task { try await gps.address(of: vaduz) }.value
            #expect(address.countryCode == "li")
            for task in tasks { task.cancel() }
            for task in tasks { await #expect(throws: CancellationError.self) { try await task.value } }
        }
    }

    /// Each cancellation races the thread's start, its end, and the next caller.
    @Test func callersThatComeAndGoNeverFindTheirOwnPortBusy() async throws {
        try await withPort(nil) { path in
            let gps = GPS(.device(path), configuration: configured { $0.timeout = .seconds(3600) })
            await withDiscardingTaskGroup { group in
                for _ in 0..<3 {
                    group.addTask {
                        for round in 0..<200 {
                            let task = Task { try await gps.fix() }
                            try? await Task.sleep(for: .microseconds(round % 10 * 30))
                            task.cancel()
                            await #expect(throws: CancellationError.self) { try await task.value }
                        }
                    }
                }
            }
            #expect(descriptors(for: path).isEmpty)
        }
    }

    @Test func aPortThatNeverTalksIsAnError() async throws {
        try await withPort(nil) { path in
            let gps = GPS(.device(path), configuration: configured { $0.timeout = .milliseconds(50) })
            #expect(await code { try await gps.fix() } == .noData)
            #expect(await code { try await gps.positions().all() } == .noData)
            #expect(await code { try await GPS(.device(path, baud: 0)).fix() } == .settings)
        }
    }

    @Test func aTrackOutlivesUnplugging() async throws {
        let link = NSTemporaryDirectory() + "/pinfix-\(UUID())"
        var events = GPS(.device(link), configuration: configured()).events().makeAsyncIterator()
        for kind in [GPS.Event.Kind.position, .found] {
            try await withPort(receiver(standing)) { path in
                symlink(path, link)
                defer { unlink(link) }
                while try await events.next()?.kind != kind {}
            }
            guard kind == .position else { break }
            var event = try await events.next()
            while event?.kind != .lost { event = try await events.next() }
            #expect(event?.problem?.code == .noReceiver)
        }
    }
}
