import PinfixLinux
import PinfixRecords
import Testing

/// `PINFIX_STORY=1234` plays only that story, and `PINFIX_STORY=1-500000` that range.
private let chosen: ClosedRange<UInt64>? = Environment["PINFIX_STORY"].flatMap { text in
    let ends = text.split { $0 == "-" }.compactMap { UInt64($0) }
    return ends.min().flatMap { first in ends.max().map { first...$0 } }
}

/// Stories that never came to one of these would prove little about it.
private let everyKind: Set<String> = [
    "searching boot", "searching button", "searching command", "stopped", "tag",
    "fix accurate", "fix settled", "fix timeout", "fix stopped", "fix retried", "fix being written",
    "error no-receiver", "error busy", "error no-data", "error not-nmea", "error no-signal", "error settings",
    "tracking boot", "tracking button", "tracking resume", "position", "lost no-signal", "lost no-receiver", "found",
    "paused", "resumed", "visit", "heading", "inside", "enter", "exit", "error frozen", "lost frozen",
    "warning no-signal", "alarm outside", "alarm no-fix", "alarm resumed", "silenced no-fix", "cleared no-fix",
    "silenced outside", "cleared outside", "alarm orphaned", "alarm after silence", "alarm during a write",
    "warning hook", "siren on", "siren off",
]

/// Plays stories until three have failed, and returns the kinds of record that they made.
private func play(_ seeds: StrideThrough<UInt64>) async -> Set<String> {
    var kinds: Set<String> = []
    var failures = 0
    for seed in seeds where failures < 3 {
        let story = Story(seed: seed)
        let stage = Stage(story)
        do throws(Foul) { try stage.play() } catch {
            failures += 1
            var lines = ["Story \(seed) broke \(error.promise): \(error.detail). Repeat it with PINFIX_STORY=\(seed)."]
            if chosen?.count == 1 {
                lines.append("\(story.settings), an epoch every \(story.beat), at first \(story.opening)")
                lines += story.plot.map { "after \($0.after): \($0.happening)" }
                lines += stage.journal.map { $0.line(.text) }
            }
            Issue.record(Comment(rawValue: lines.joined(separator: "\n")))
        }
        kinds.formUnion(stage.kinds)
        // Other tests share these threads.
        await Task.yield()
    }
    return kinds
}

@Test func everyStoryKeepsEveryPromise() async {
    let seeds = chosen ?? 1...10_000
    async let odd = play(stride(from: seeds.lowerBound, through: seeds.upperBound, by: 2))
    async let even = play(stride(from: seeds.lowerBound + 1, through: seeds.upperBound, by: 2))
    let unreached = await everyKind.subtracting(odd).subtracting(even)
    if chosen == nil { #expect(unreached.isEmpty) }
}

private let sabotages: [(Sabotage, Foul.Promise)] = [
    (.frozenClock, .searchEnds), (.lostOutcome, .oneOutcome), (.doubledOutcome, .oneOutcome),
    (.staleAddress, .ownAddress), (.fixFromNowhere, .freshFix), (.lyingDisk, .ledAgrees),
    (.portStaysOpen, .portCloses), (.stuckDeadline, .loopSleeps), (.pacedBacklog, .noOldPlace),
    (.deadBuzzer, .alarmIsHeard), (.deadSiren, .hookFollows),
]

@Test(arguments: sabotages)
func eachCheckCanFail(sabotage: Sabotage, promise: Foul.Promise) {
    let isCaught = (1...200).contains { seed in
        do throws(Foul) { try Stage(Story(seed: UInt64(seed)), sabotage: sabotage).play() } catch {
            return error.promise == promise
        }
        return false
    }
    #expect(isCaught)
}
