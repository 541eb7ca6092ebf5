import Geo
import Testing

@testable import PinfixReceiver

/// A receiver that has `bytes` to say in each of `rate` epochs a second, on a line that carries `capacity` bytes a second.
struct BusyLine: Sendable {
    var bytes: Int
    var rate: Int = 1
    var capacity: Double = 960
    /// The bytes that each read brings.
    var piece: Int = 16
    /// The speed, if the reader knows it.
    var baud: Int? = 9600

    /// The verdicts from the fifth second to the twentieth.
    var loads: Set<LineLoad> {
        var meter = LoadMeter()
        meter.baud = baud
        meter.isPrompt = true
        var loads: Set<LineLoad> = []
        var clock = 0.0
        for epoch in 0..<20 * rate {
            var lastRead = clock
            clock = max(clock, Double(epoch) / Double(rate))
            for sent in stride(from: 0, to: bytes, by: piece) {
                let count = min(piece, bytes - sent)
                clock += Double(count) / capacity
                let isQuiet = clock - lastRead > (baud == 9600 ? 0.031 : 0.012)
                meter.heard(bytes: count, afterQuiet: isQuiet, at: .zero + .seconds(clock))
                lastRead = clock
            }
            meter.endEpoch()
            if clock > 5 { loads.insert(meter.load) }
        }
        return loads
    }
}

@Test(arguments: [
    BusyLine(bytes: 1173), BusyLine(bytes: 965), BusyLine(bytes: 150, rate: 10),
    BusyLine(bytes: 1360, capacity: 480, baud: 4800),
    // With two stop bits.
    BusyLine(bytes: 1173, capacity: 873),
    // Behind gpsd, which passes on whole sentences.
    BusyLine(bytes: 1190, piece: 70, baud: nil), BusyLine(bytes: 150, rate: 10, piece: 75, baud: nil),
    BusyLine(bytes: 1190, rate: 5, capacity: 3840, piece: 70, baud: nil),
])
func aLineThatNeverRestsIsSaturated(line: BusyLine) { #expect(line.loads == [.saturated]) }

@Test(arguments: [
    BusyLine(bytes: 500), BusyLine(bytes: 880), BusyLine(bytes: 920), BusyLine(bytes: 91, rate: 10),
    BusyLine(bytes: 1090, rate: 10, capacity: 11520, baud: 115_200), BusyLine(bytes: 910, piece: 70, baud: nil),
    // Faster lines that happen to carry as much as a slower one can.
    BusyLine(bytes: 960, capacity: 1920, piece: 60, baud: nil),
    BusyLine(bytes: 384, rate: 10, capacity: 5760, piece: 64, baud: nil),
    BusyLine(bytes: 960, capacity: 1e6, piece: 960), BusyLine(bytes: 96, rate: 10, capacity: 1e6, piece: 96, baud: nil),
])
func aBusyLineWithTimeToSpareIsNot(line: BusyLine) { #expect(line.loads == [.carried]) }
