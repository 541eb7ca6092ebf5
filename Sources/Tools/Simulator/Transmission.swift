import Glibc
import PinfixLinux
import PinfixText

/// With no `duration` a transmission never ends. Unless it `isPaced` by the clock, it runs at full speed.
extension SimulatedReceiver {
    private func isOver(after duration: Duration?) -> Bool { duration.map { elapsed >= $0 } ?? false }

    package mutating func transmitOnStandardOutput(for duration: Duration?, isPaced: Bool) throws(Failure) {
        let start = Clocks.monotonic
        var sleeper = Poller()
        var output = TextBuffer()
        while !isOver(after: duration) {
            if isPaced { sleeper.wait(timeout: start + elapsed - Clocks.monotonic) }
            output.append(bytes: nextEpoch()[...])
            try Console.drain(&output, threshold: isPaced ? 0 : 60_000)
        }
        try Console.drain(&output)
    }

    package mutating func transmit(on port: SimulatedPort, for duration: Duration?, isPaced: Bool) {
        let start = Clocks.monotonic
        while !isOver(after: duration) {
            if isPaced {
                guard port.wait(until: start + elapsed) else { return }
                port.offer(nextEpoch())
            } else {
                guard port.send(nextEpoch()) else { return }
            }
        }
        port.linger(forAsLongAsItTakes: !isPaced)
    }
}

/// A pseudo-terminal that stands in for a receiver's serial port, whether or not anyone reads it.
package final class SimulatedPort {
    /// Like a real line, the port keeps nothing for a reader who is away longer than this.
    private static let longestHold: Duration = .seconds(2)

    private let terminal: PseudoTerminal
    /// Held open, so that the settings outlast each reader and unread bytes can be seen and dropped.
    private let readersEnd: Descriptor
    private let signals: Signals
    private var link: String?
    private var lastDrained: Duration = Clocks.monotonic

    package var path: String { terminal.path }

    /// From here on SIGINT, SIGTERM and SIGHUP end the transmission in order, so that the link is removed.
    package init(link: String?) throws(Failure) {
        do throws(Errno) {
            terminal = try PseudoTerminal()
            readersEnd = try Descriptor(path: terminal.path)
            signals = try Signals([SIGINT, SIGTERM, SIGHUP])
        } catch {
            throw Failure(
                .inputOutput, "Cannot open a pseudo-terminal: \(error.reason).", remedy: "Is /dev/pts mounted?")
        }
        if let link { try makeLink(at: link) }
    }

    deinit {
        if let link, Files.resolved(link) == path { try? Files.remove(link) }
    }

    /// Returns false if a signal came first.
    func wait(until deadline: Duration) -> Bool {
        !signals.descriptor.wait(for: POLLIN, timeout: deadline - Clocks.monotonic)
    }

    /// Sends what fits, and never waits.
    func offer(_ bytes: [UInt8]) {
        if isDrained || Clocks.monotonic - lastDrained >= Self.longestHold {
            if !isDrained { recoverFromLostReader() }
            lastDrained = Clocks.monotonic
        }
        _ = try? terminal.controller.writeSome(bytes[...])
    }

    /// Sends everything, at the reader's pace. Returns false if a signal came first.
    func send(_ bytes: [UInt8]) -> Bool {
        var rest = bytes[...]
        var poller = Poller()
        poller.add(signals.descriptor.number)
        poller.add(terminal.controller.number, reading: false, writing: true)
        while !rest.isEmpty {
            poller.wait(timeout: nil)
            guard !poller.isReady(signals.descriptor.number), let count = try? terminal.controller.writeSome(rest)
            else { return false }
            rest = rest.dropFirst(count)
        }
        return true
    }

    /// Closing the port destroys what is unread, so this gives a reader time for the last bytes.
    func linger(forAsLongAsItTakes: Bool) {
        let deadline = Clocks.monotonic + Self.longestHold
        while wait(until: Clocks.monotonic + .milliseconds(50)) {
            if isDrained || (!forAsLongAsItTakes && Clocks.monotonic > deadline) { return }
        }
    }

    private var isDrained: Bool { !readersEnd.wait(for: POLLIN, timeout: .zero) }

    private func recoverFromLostReader() {
        readersEnd.discardQueued()
        // Unlike a real port, a pseudo-terminal stays exclusive after the reader that claimed it is killed.
        readersEnd.setExclusive(false)
    }

    private func makeLink(at link: String) throws(Failure) {
        // A simulator that was killed leaves its link behind. Anything else at that path is someone's own.
        if Files.target(ofLink: link)?.hasPrefix("/dev/pts/") == true { try? Files.remove(link) }
        do throws(Errno) {
            try systemCall { symlink(path, link) }
            self.link = link
        } catch {
            guard error.code == EEXIST else { throw error.writing(link) }
            throw Failure(
                .inputOutput, "\(link.printable) already exists.", remedy: "Remove it, or choose another --link.")
        }
    }
}
