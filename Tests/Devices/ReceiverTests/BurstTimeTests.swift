import Geo
import PinfixLinux
import Testing

@testable import PinfixReceiver

private func sentence(_ body: String) -> String {
    "$\(body)*\(String(0x100 + Int(body.utf8.reduce(0, ^)), radix: 16, uppercase: true).dropFirst())\r\n"
}

private func gga(_ second: Int) -> String { sentence("GPGGA,12000\(second),4708.3,N,00931.3,E,1,09,1.0,459,M,47,M,,") }
private let gsv = sentence("GPGSV,1,1,01,07,40,083,30")

/// Each read is its text and its time in milliseconds. An empty one finds the line quiet.
private let lines: [([(String, Int)], [Int])] = [
    ([(String(gga(1).prefix(8)), 1010), (String(gga(1).dropFirst(8)), 1080), ("", 1110)], [1010]),
    ([(gsv, 1000), (gga(1), 1040), ("", 1070), (gsv, 1400), ("", 1430), (gga(2), 2000), ("", 2030)], [1000, 2000]),
    ([(gga(1), 1000), (gsv, 1500), (gga(2), 2020), (gsv, 2500), ("", 2530)], [1000, 2020]),
    ([(sentence("HEHDT,123.4,T"), 600), (gga(1), 1010), ("", 1040)], [1010]),
]

@Test(arguments: lines)
func anEpochIsTimedByItsFirstByte(reads: [(String, Int)], expected: [Int]) {
    let reader = EpochReader(acceptsMissingChecksums: false, at: .zero)
    var times: [Int] = []
    reader.onTraffic = {
        if case .epoch(let epoch, let began, _) = $0, epoch.fix != nil {
            times.append(Int(began.sinceStart.wholeMilliseconds))
        }
    }
    for (text, time) in reads {
        if text.isEmpty { reader.endBurst { _, _ in } }
        reader.feed(ArraySlice(text.utf8), at: .zero + .milliseconds(time)) { _, _ in }
    }
    #expect(times == expected)
}
