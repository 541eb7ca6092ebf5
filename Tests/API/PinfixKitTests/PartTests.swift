import Glibc
import Testing

@testable import PinfixKit

@Test func aLiveMailboxDropsTheOldestPositionsAndKeepsCrossings() async throws {
    let mailbox = Mailbox(bell: try Bell(), isLive: true)
    mailbox.post(GPS.Event(kind: .enter))
    for _ in 0..<1000 { mailbox.post(GPS.Event(kind: .position)) }
    mailbox.post(GPS.Event(kind: .exit))
    mailbox.finish(throwing: nil)
    var kinds: [GPS.Event.Kind] = []
    while let event = try await mailbox.next() { kinds.append(event.kind) }
    #expect(kinds.count == 256)
    #expect(kinds.filter { $0 != .position } == [.enter, .exit])
}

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
        do { try startThread { continuation.resume(returning: blockedSignals()) } } catch {
            continuation.resume(returning: [])
        }
        #expect(blockedSignals().isEmpty)
    }
    #expect(blocked == [SIGINT, SIGTERM, SIGCHLD])
}
