import Geo
import Geocoder
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSimulator
import PinfixText

extension Command {
    static let simulate: Command = Command(
        "simulate", summary: "Act as a GPS receiver, on standard output or a pseudo-terminal",
        usage: ["none|static|walk|bike|drive [--at LAT,LON] [--pty]"],
        details: """
            Sends the NMEA of a receiver that has just been switched on: satellites appear, a weak fix comes after 6 s \
            and an accurate one after 11 s. The kind 'none' never hears a satellite. To a terminal, or with --pty, it \
            sends in real time until it is stopped. To a file or pipe it sends ten minutes of NMEA at full speed.

              pinfix simulate walk > walk.nmea
              pinfix simulate static --at 48.8584,2.2945 --pty --link /tmp/gps
            """,
        options: [
            Option("at", .named("LAT,LON"), help: "Where to start. The default is a spot in Vaduz."),
            Option("seed", .named("NUMBER"), help: "Chooses the sky, the route and the errors. The default is 1."),
            Option("pty", help: "Send to a new pseudo-terminal, and print its path."),
            Option("link", .named("PATH"), help: "Make a symbolic link to the pseudo-terminal. Implies --pty."),
            Option("rate", .named("HZ"), help: "Epochs a second. The default is 1."),
            Option("duration", .named("SECONDS"), help: "Stop after this many seconds of simulated time."),
            Option(
                "start", .named("TIME"),
                help: "The first epoch's time. The default is now in real time, else 2026-06-01T12:00:00Z."),
            Option("warm", help: "Skip the cold start."),
            Option(
                "wander", .named("METRES"),
                help: "Two fixes in three lie within this distance of the true position. The default is 0.5."),
            Option("course", .named("DEGREES"), help: "Keep to this course instead of roaming."),
            Option("compass", help: "Add a magnetic compass (HDG)."),
            Option("realtime", help: "Send in real time, even to a file or pipe."),
            Option("fast", help: "Send at full speed, even to a terminal or pseudo-terminal."),
        ],
        leading: ["at", "pty", "link", "duration"], operandCount: 1...1,
        keywords: Scenario.allCases.map { $0.rawValue }
    ) { arguments throws(Failure) in
        let usesPort = arguments.has("pty") || arguments.has("link")
        let pace = try chosenPace(arguments, usesPort: usesPort)
        let seconds = try arguments.number("duration", in: 0...1e9) ?? (pace == .realTime ? nil : 600)
        let duration: Duration? = seconds.map { .milliseconds(Int64(($0 * 1000).rounded())) }
        var receiver = SimulatedReceiver(try receiverSetup(arguments, pace: pace))
        if usesPort {
            let port = try SimulatedPort(link: arguments.value("link"))
            try Console.print(port.path)
            receiver.transmit(on: port, for: duration, pace: pace)
        } else {
            try receiver.transmitOnStandardOutput(for: duration, pace: pace)
        }
        return .done
    }
}

private func chosenPace(_ arguments: Arguments, usesPort: Bool) throws(Failure) -> SimulatedReceiver.Pace {
    switch (arguments.has("realtime"), arguments.has("fast")) {
    case (true, true): throw Failure(.usage, "Choose --realtime or --fast.")
    case (true, false): return .realTime
    case (false, true): return .fullSpeed
    case (false, false): return usesPort || Descriptor.standardOutput.isTerminal ? .realTime : .fullSpeed
    }
}

private func receiverSetup(_ arguments: Arguments, pace: SimulatedReceiver.Pace) throws(Failure)
    -> SimulatedReceiver.Setup
{
    let scenario: Scenario = try Arguments.choice(arguments.operands[0], for: "The kind of receiver")
    let course = try arguments.number("course", in: 0...360).map { Degrees($0) }
    if course != nil, scenario.metresPerSecond == nil { throw Failure(.usage, "--course needs walk, bike or drive.") }
    var setup = SimulatedReceiver.Setup(route: scenario.route(course: course))
    setup.isWarm = arguments.has("warm")
    setup.hasCompass = arguments.has("compass")
    if let rate = try arguments.number("rate", in: 0.001...100) { setup.rate = rate }
    if let wander = try arguments.number("wander", in: 0...10_000) { setup.wander = Metres(wander) }
    if let text = arguments.value("seed") {
        guard let seed = UInt64(text.trimmed) else {
            throw Failure(.usage, "--seed takes a whole number from 0 up, not \(text.cited).")
        }
        setup.seed = seed
    }
    if let text = arguments.value("at") {
        do throws(CoordinateError) { setup.start = try Coordinate(parsing: text) } catch {
            throw Failure(.usage, "--at: \(error.description)")
        }
    }
    if let text = arguments.value("start") {
        // RMC has only two digits for the year, which readers take to mean 1969 to 2068.
        guard let time = Timestamp(iso8601: text.trimmed), let date = time.date, (1969...2068).contains(date.parts.year)
        else {
            throw Failure(.usage, "--start takes a time from 1969 to 2068 like 2026-06-01T12:00Z, not \(text.cited).")
        }
        setup.startTime = time
    } else if pace == .realTime {
        setup.startTime = Timestamp(unixMilliseconds: Clocks.wall.components.seconds * 1000)
    }
    return setup
}
