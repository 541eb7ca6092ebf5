import Glibc
import PinfixLinux
import Testing

private func blockedSignals() -> [CInt] {
    var mask = sigset_t()
    pthread_sigmask(SIG_BLOCK, nil, &mask)
    return [SIGINT, SIGTERM, SIGCHLD, SIGBUS].filter { sigismember(&mask, $0) == 1 }
}

@Test func aThreadTakesNoSignalsAndLeavesItsCallersMaskAlone() async {
    let blocked: [CInt] = await withCheckedContinuation { continuation in
        var (none, pools) = (sigset_t(), sigset_t())
        pthread_sigmask(SIG_SETMASK, &none, &pools)
        defer { pthread_sigmask(SIG_SETMASK, &pools, nil) }
        do { try WorkerThread().submit { continuation.resume(returning: blockedSignals()) } } catch {
            continuation.resume(returning: [])
        }
        #expect(blockedSignals().isEmpty)
    }
    #expect(blocked == [SIGINT, SIGTERM, SIGCHLD])
}

@Test(arguments: [false, true]) func jobsRunInOrderAcrossIdleSpells(stays: Bool) async throws {
    let worker = WorkerThread(sleepingOn: stays ? try Wakeup() : nil)
    let (numbers, continuation) = AsyncStream<Int>.makeStream()
    var iterator = numbers.makeAsyncIterator()
    for round in 0..<50 {
        for number in 0..<3 { try worker.submit { continuation.yield(round + number) } }
        for number in 0..<3 { #expect(await iterator.next() == round + number) }
    }
}
