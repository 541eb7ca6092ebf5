import Glibc
import PinfixLinux
import PinfixText

/// Sends a simulated receiver's bytes. If `duration` is nil, a transmission goes on until it is stopped.
extension SimulatedReceiver {
    package enum Pace { case realTime, fullSpeed }

    private func isOver(after duration: Duration?) -> Bool { duration.map { elapsed >= $0 } ?? false }

    package mutating func transmitOnStandardOutput(for duration: Duration?, pace: Pace) throws(Failure) {
        let start = Clocks.monotonic
        var sleeper = Poller()
        var output = TextBuffer()
        while !isOver(after: duration) {
            if pace == .realTime { sleeper.wait(timeout: start + elapsed - Clocks.monotonic) }
            output.append(bytes: nextEpoch()[...])
            // At full speed, write about a pipe's capacity at a time.
            try Console.drain(&output, threshold: pace == .realTime ? 0 : 60_000)
        }
        try Console.drain(&output)
    }

    package mutating func transmit(on port: SimulatedPort, for duration: Duration?, pace: Pace) {
        let start = Clocks.monotonic
        while !isOver(after: duration) {
            if pace == .realTime {
                guard port.wait(until: start + elapsed) else { return }
                port.offer(nextEpoch())
            } else {
                guard port.send(nextEpoch()) else { return }
            }
        }
        port.waitUntilRead(atMost: pace == .realTime ? SimulatedPort.longestHold : nil)
    }
}

/// A pseudo-terminal that stands in for a receiver's serial port, whether or not anyone reads it.
package final class SimulatedPort {
    /// Bytes that lie unread for this long are dropped, because a real line keeps nothing for an absent reader.
    static let longestHold: Duration = .seconds(2)

    private let terminal: PseudoTerminal
    /// The end that readers open. It is held open here too, so that the terminal keeps its settings between readers,
    /// and so that unread bytes can be detected and dropped.
    private let readersEnd: Descriptor
    private let signals: Signals
    private var link: String?
    private var lastDrained: Duration = Clocks.monotonic

    package var path: String { terminal.path }

    /// Catches SIGINT, SIGTERM and SIGHUP. They then end the transmission normally, so that `link` is removed.
    package init(link: String?) throws(Failure) {
        do throws(Errno) {
            terminal = try PseudoTerminal()
            readersEnd = try Descriptor(path: terminal.path)
            signals = try Signals([SIGINT, SIGTERM, SIGHUP])
        } catch {
            throw Failure(
                .inputOutput, "Cannot open a pseudo-terminal: \(error.reason).",
                remedy: "Check that /dev/pts is mounted.")
        }
        if let link { try makeLink(at: link) }
    }

    deinit {
        if let link, Files.resolved(link) == path { try? Files.remove(link) }
    }

    /// Waits until `deadline` on the monotonic clock. Returns false if a signal came first.
    func wait(until deadline: Duration) -> Bool {
        !signals.descriptor.wait(for: POLLIN, timeout: deadline - Clocks.monotonic)
    }

    /// Sends as many of the bytes as fit in the terminal's buffer, without waiting.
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

    /// Gives a reader time to take the last bytes, since closing the port discards them. A `limit` of nil means no
    /// limit.
    func waitUntilRead(atMost limit: Duration?) {
        let start = Clocks.monotonic
        while wait(until: Clocks.monotonic + .milliseconds(50)) {
            if isDrained { return }
            if let limit, Clocks.monotonic - start > limit { return }
        }
    }

    private var isDrained: Bool { !readersEnd.wait(for: POLLIN, timeout: .zero) }

    private func recoverFromLostReader() {
        readersEnd.discardQueued()
        // Unlike a real port, a pseudo-terminal stays exclusive after the reader that claimed it is killed.
        readersEnd.setExclusive(false)
    }

    private func makeLink(at link: String) throws(Failure) {
        // Replace a link to a pseudo-terminal, which a killed simulator leaves behind. Never replace any other file.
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
