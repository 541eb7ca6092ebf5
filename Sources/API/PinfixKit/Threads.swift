import Glibc
import PinfixLinux

/// Wakes a thread that sleeps in `poll`.
struct Bell: Sendable {
    let descriptor: Descriptor
    private let rope: Descriptor

    init() throws(Errno) {
        var ends: [CInt] = [-1, -1]
        let kind = CInt(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
        try systemCall { socketpair(AF_UNIX, kind, 0, &ends) }
        descriptor = Descriptor(owning: ends[0])
        rope = Descriptor(owning: ends[1])
    }

    /// Both ends live as long as the bell, so this never raises SIGPIPE.
    func ring() { withExtendedLifetime(descriptor) { _ = try? rope.writeSome([1]) } }

    func silence() {
        var rings = [UInt8](repeating: 0, count: 64)
        _ = try? descriptor.read(into: &rings)
    }
}

/// Runs `body` on a new thread, which takes none of the signals that are sent to the process.
func startThread(_ body: @escaping @Sendable () -> Void) throws(Errno) {
    var blocked = sigset_t()
    var callers = sigset_t()
    sigfillset(&blocked)
    // A fault whose signal is blocked kills the process, past any handler.
    for fault in [SIGBUS, SIGSEGV, SIGILL, SIGFPE, SIGTRAP] { sigdelset(&blocked, fault) }
    // A thread inherits its mask, so it never has a moment without one.
    pthread_sigmask(SIG_BLOCK, &blocked, &callers)
    defer { pthread_sigmask(SIG_SETMASK, &callers, nil) }

    let work = Unmanaged.passRetained(Work(body))
    var thread = pthread_t()
    let code = pthread_create(
        &thread, nil,
        { pointer in
            if let pointer { Unmanaged<Work>.fromOpaque(pointer).takeRetainedValue().body() }
            return nil
        }, work.toOpaque())
    guard code == 0 else {
        work.release()
        throw Errno(code)
    }
    pthread_detach(thread)
}

private final class Work {
    let body: @Sendable () -> Void

    init(_ body: @escaping @Sendable () -> Void) { self.body = body }
}
