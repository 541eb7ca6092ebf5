import Geo
import PinfixReceiver
import Testing

private func timestamp(_ seconds: Double) -> Timestamp {
    Timestamp(unixMilliseconds: 1_780_315_200_000 + Int64((seconds * 1000).rounded()))
}

@Suite struct ReplayClockTests {
    private func replay(_ times: [Double?], firstFix: Int, looksAhead: Bool) -> [Double] {
        let epochs = times.enumerated().map { index, time in
            guard let time, index >= firstFix else { return Epoch(time: time.map(timestamp)) }
            let fix = Fix(coordinate: Coordinate(latitude: 47, longitude: 9)!, time: timestamp(time))
            return Epoch(time: fix.time, fix: fix)
        }
        var clock = ReplayClock()
        return epochs.indices.map { index in
            let next = looksAhead ? epochs.dropFirst(index + 1).first : nil
            return clock.instant(of: epochs[index], followedBy: next).sinceStart.inSeconds
        }
    }

    @Test(
        arguments: [
            ([5, 6, 8, 28, 29], 0, [0, 1, 3, 23, 24]),
            ([0, 0.5, 9_000, 9_000.5], 2, [0, 0.5, 1, 1.5]),
            ([9_000, 9_001, 5, 6], 3, [0, 1, 2, 3]),
            ([nil, nil, 500, 501], 3, [0, 1, 2, 3]),
            ([7, 7, 7], 9, [0, 1, 2]),
            ([0, 1, 9_000, 3, 4], 0, [0, 1, 2, 3, 4]),
            ([0, 1, -9_000, 3, 4], 0, [0, 1, 2, 3, 4]),
            ([9_000, 1, 2, 4], 0, [0, 1, 2, 4]),
            ([0, 1, nil, nil, 4], 0, [0, 1, 2, 3, 4]),
            ([100, 101, 0, 1, 3], 0, [0, 1, 2, 3, 5]),
        ] as [([Double?], Int, [Double])], [false, true])
    func followsTheLogButNotItsJumps(row: (times: [Double?], firstFix: Int, expected: [Double]), looksAhead: Bool) {
        #expect(replay(row.times, firstFix: row.firstFix, looksAhead: looksAhead) == row.expected)
    }

    @Test(
        arguments: [
            ([0, 1, 600, 601], true, [0, 1, 600, 601]), ([0, 1, 600, 601], false, [0, 1, 2, 601]),
            ([0, 1, 20, 3], true, [0, 1, 2, 3]), ([0, 1, 1e9, 1e9 + 1], true, [0, 1, 2_678_401, 2_678_402]),
            ([0, 600, 601], true, [0, 600, 601]), ([0, 7200, 14_400], true, [0, 7200, 14_400]),
            ([-9_000, 1, 2], true, [0, 1, 2]),
            ([0, 60, 120, 180], true, [0, 60, 120, 180]),
        ] as [([Double?], Bool, [Double])])
    func believesAGapThatTheNextEpochBearsOut(times: [Double?], looksAhead: Bool, expected: [Double]) {
        #expect(replay(times, firstFix: 0, looksAhead: looksAhead) == expected)
    }
}
