import Geo
import NMEA
import PinfixSimulator
import PinfixUBX
import Testing

@testable import PinfixReceiver

/// A receiver on a serial line, and the times at which its bytes reach the tty.
private struct Line {
    var baud = 9600
    var rate = 1.0
    /// How many more sentences each epoch has before its RMC, by the epoch's number.
    var extraSentences: (Int) -> Int = { _ in 0 }
    /// The longest pause before each sentence but the first, in milliseconds.
    var longestGap = 0
    /// The most by which a burst starts late, in milliseconds.
    var jitter = 0
    /// The speed that bytes really have, if it is not `baud`.
    var trueBaud: Int?
    var isPrompt = false
    var seconds = 120

    struct Outcome {
        var epochs = 0
        /// Epochs that were delivered without their GGA, RMC or GSA.
        var split = 0
        var mostQueued = 0
        /// These two leave out the first ten seconds, in which the bursts are new.
        var wakeUpsPerSecond = 0.0
        var longestDelay = Duration.zero
    }

    private static func sentence(_ body: String) -> [UInt8] {
        let checksum = String(0x100 + Int(body.utf8.reduce(0, ^)), radix: 16, uppercase: true).dropFirst()
        return Array("$\(body)*\(checksum)\r\n".utf8)
    }

    /// MediaTek's order, which puts RMC after the satellites. The lengths vary by a few bytes.
    private func sentences(ofEpoch number: Int, random: inout SeededRandom) -> [[UInt8]] {
        let milliseconds = Int(Double(number) * 1000 / rate)
        let clock = 120_000 + milliseconds / 60_000 * 100 + milliseconds / 1000 % 60
        let time = "\(clock).\(String(1000 + milliseconds % 1000).dropFirst())"
        let speed = String(repeating: "1", count: Int.random(in: 1...12, using: &random))
        let gsv = "GPGSV,1,1,04,07,40,083,30,08,40,083,30,09,40,083,30,10,40,083,30"
        var bodies = ["GPGGA,\(time),4708.3,N,00931.3,E,1,09,,459,M,47,M,,"]
        bodies += Array(repeating: gsv, count: extraSentences(number))
        bodies.append("GPRMC,\(time),A,4708.3,N,00931.3,E,0.\(speed),90.5,010626,,")
        bodies.append("GPGSA,A,3,01,02,03,04,,,,,,,,,9.5,1.5,8.5")
        return bodies.map(Self.sentence)
    }

    /// The bytes in a UART's groups of eight, and the time of each burst's last byte.
    private func transmit(seed: UInt64) -> (pieces: [(at: Instant, bytes: ArraySlice<UInt8>)], ends: [Instant]) {
        var random = SeededRandom(seed: seed)
        var pieces: [(at: Instant, bytes: ArraySlice<UInt8>)] = []
        var ends: [Instant] = []
        var time = Instant.zero
        for number in 0..<Int(Double(seconds) * rate) {
            let lateness = Duration.milliseconds(Int.random(in: 0...jitter, using: &random))
            time = max(time, .zero + .seconds(Double(number) / rate) + lateness)
            for (index, sentence) in sentences(ofEpoch: number, random: &random).enumerated() {
                if index > 0 { time = time + .milliseconds(Int.random(in: 0...longestGap, using: &random)) }
                for start in stride(from: 0, to: sentence.count, by: 8) {
                    let bytes = sentence[start..<min(start + 8, sentence.count)]
                    time = time + .seconds(Double(bytes.count * 10) / Double(trueBaud ?? baud))
                    pieces.append((time, bytes))
                }
            }
            ends.append(time)
        }
        return (pieces, ends)
    }

    /// Reads the line as `PortReader` does, on a clock that jumps from one wake-up to the next.
    func listen(seed: UInt64 = 1) -> Outcome {
        let (allPieces, ends) = transmit(seed: seed)
        var pieces = allPieces[...]
        var settings = ReceiverSettings()
        settings.baud = baud
        var state = PortState(settings: settings, likelyBaud: nil, isPaced: true, at: .zero)
        state.isPrompt = isPrompt
        let decoder = ReceiverDecoder(acceptsMissingChecksums: false)
        let settled = Instant.zero + .seconds(10)
        var outcome = Outcome()
        var now = Instant.zero
        func take(_ epoch: Epoch) {
            let fix = epoch.fix
            if fix?.satellitesUsed == nil || fix?.metresPerSecond == nil || fix?.hdop == nil { outcome.split += 1 }
            if now > settled, outcome.epochs < ends.count {
                outcome.longestDelay = max(outcome.longestDelay, now - ends[outcome.epochs])
            }
            outcome.epochs += 1
        }
        while !pieces.isEmpty || !state.isQuiet {
            now = state.isQuiet ? min(state.deadline, pieces[pieces.startIndex].at) : state.deadline
            if now > settled { outcome.wakeUpsPerSecond += 1 / Double(seconds - 10) }
            var queued: [UInt8] = []
            while let piece = pieces.first, piece.at <= now { queued += pieces.removeFirst().bytes }
            outcome.mostQueued = max(outcome.mostQueued, queued.count)
            decoder.feed(queued[...], onEpoch: take)
            if state.didRead(decoder.counts, isInSentence: decoder.isInSentence, at: now).endsBurst {
                decoder.endBurst(onEpoch: take)
                state.didEndBurst(epochs: decoder.counts.epochs)
            }
        }
        return outcome
    }
}

/// Each row is a receiver, the most reads a second that it may cost, and the longest delay in milliseconds.
private func receivers() -> [String: (line: Line, wakeUps: Double, delay: Int)] {
    [
        "steady": (Line(extraSentences: { _ in 3 }), 2.01, 100),
        "late starts": (Line(extraSentences: { _ in 3 }, jitter: 200), 2.01, 100),
        "satellites every fifth second": (Line(extraSentences: { $0 % 5 == 0 ? 6 : 0 }), 2.21, 100),
        "four lengths in turn": (Line(extraSentences: { 2 + $0 % 4 }), 3.51, 130),
        "three quarters of the line": (Line(extraSentences: { _ in 8 }), 2.01, 100),
        "4800 baud": (Line(baud: 4800, extraSentences: { $0 % 5 == 0 ? 2 : 0 }), 2.41, 130),
        "460800 baud": (Line(baud: 460_800, extraSentences: { _ in 12 }), 2.01, 50),
        "faster than it claims": (Line(extraSentences: { _ in 9 }, trueBaud: 1_000_000), 2.01, 100),
        "short gaps": (Line(baud: 115_200, extraSentences: { _ in 3 }, longestGap: 10), 2.01, 100),
        "5 Hz": (Line(baud: 115_200, rate: 5, seconds: 40), 6, 350),
        "10 Hz": (Line(baud: 115_200, rate: 10, seconds: 30), 6, 300),
        "a full line": (Line(rate: 1, extraSentences: { _ in 12 }), 4.5, 350),
        "shared": (Line(extraSentences: { _ in 3 }, isPrompt: true), 2.2, 55),
        "shared at 10 Hz": (
            Line(baud: 115_200, rate: 10, extraSentences: { $0 % 10 == 0 ? 3 : 0 }, isPrompt: true, seconds: 30), 21.1,
            15
        ),
    ]
}

@Test(arguments: receivers().keys.sorted())
func eachEpochComesWholeAndSoonForFewWakeUps(name: String) throws {
    let (line, wakeUps, delay) = try #require(receivers()[name])
    let outcome = line.listen()
    #expect(outcome.epochs == Int(Double(line.seconds) * line.rate) && outcome.split == 0)
    #expect(outcome.wakeUpsPerSecond <= wakeUps)
    #expect(outcome.longestDelay <= .milliseconds(delay))
}

@Test(arguments: [9600, 115_200, 460_800], [20, 60, 170])
func aPauseInTheMiddleOfABurstSplitsNoEpoch(baud: Int, longestGap: Int) {
    for seed: UInt64 in 1...3 {
        let line = Line(baud: baud, extraSentences: { _ in 1 }, longestGap: longestGap, jitter: 30, seconds: 40)
        let outcome = line.listen(seed: seed)
        #expect(outcome.epochs == 40 && outcome.split == 0, "seed \(seed)")
    }
}

@Test func aBurstOfANewLengthEndsAfterSilence() {
    let outcome = Line(extraSentences: { $0 < 20 ? 3 : 4 }, seconds: 30).listen()
    #expect(outcome.split == 0)
    #expect((.milliseconds(175)...Duration.milliseconds(280)).contains(outcome.longestDelay))
}

@Test(arguments: [false, true])
func aFullLineAt460800BaudNeverFillsTheTTY(isPrompt: Bool) {
    let outcome = Line(baud: 460_800, rate: 100, extraSentences: { _ in 4 }, isPrompt: isPrompt, seconds: 11).listen()
    #expect(outcome.epochs == 1100 && outcome.split == 0)
    #expect(outcome.mostQueued < 2100)
}

private func at(_ milliseconds: Int) -> Instant { Instant(sinceStart: .milliseconds(milliseconds)) }

/// A schedule that has seen one burst of three messages and 200 bytes, which take 208 ms, and 8 bytes of the next.
private func trained(epochs: Int = 1, isPrompt: Bool = false) -> ReadSchedule {
    var schedule = ReadSchedule(baud: 9600, isPaced: true, at: at(0))
    schedule.isPrompt = isPrompt
    schedule.didRead(ReadSchedule.Read(bytes: 200, messages: 3, isInSentence: false), at: at(0))
    schedule.didRead(ReadSchedule.Read(bytes: 0, messages: 0, isInSentence: false), at: at(200))
    schedule.didEndBurst(epochs: epochs)
    schedule.didRead(ReadSchedule.Read(bytes: 8, messages: 0, isInSentence: true), at: at(1000))
    return schedule
}

@Test func onlyABurstThatGaveAnEpochPredictsTheNext() {
    #expect(trained().nextRead == at(1280))
    #expect(trained(isPrompt: true).nextRead?.sinceStart.wholeMilliseconds == 1231)
    #expect(trained(epochs: 0).nextRead == at(1080))
}

@Test(arguments: [(192, 3, false, true), (192, 3, true, false), (192, 2, false, false), (260, 3, false, false)])
func oneReadEndsABurstOfAFamiliarLengthOnAnIdleLine(bytes: Int, messages: Int, isInSentence: Bool, hasEnded: Bool) {
    var schedule = trained()
    schedule.didRead(ReadSchedule.Read(bytes: bytes, messages: messages, isInSentence: isInSentence), at: at(1280))
    #expect((schedule.nextRead == nil) == hasEnded)
}

@Test(arguments: [(9600, 100, 250), (460_800, 100, 44), (9600, 2048, 100), (9600, 3072, 66), (9600, 3073, 20)])
func aStreamIsReadBeforeTheTTYFills(baud: Int, bytes: Int, pause: Int) {
    var schedule = ReadSchedule(baud: baud, isPaced: true, at: at(0))
    for time in stride(from: 0, through: 1100, by: 100) {
        schedule.didRead(ReadSchedule.Read(bytes: bytes, messages: 1, isInSentence: true), at: at(time))
    }
    #expect(schedule.nextRead == at(1100 + pause))
}
