import PinfixLinux
import PinfixText

/// A simulated receiver's run, to standard output or to a port.
package struct Transmission {
    private var receiver: SimulatedReceiver
    private let duration: Duration?
    private let isPaced: Bool

    /// With no `duration` it never ends. Unless it `isPaced` by the clock, it runs at full speed.
    package init(of receiver: SimulatedReceiver, duration: Duration?, isPaced: Bool) {
        self.receiver = receiver
        self.duration = duration
        self.isPaced = isPaced
    }

    private var isOver: Bool { duration.map { receiver.elapsed >= $0 } ?? false }

    package mutating func runOnStandardOutput() throws(Failure) {
        let start = Clocks.monotonic
        var sleeper = Poller()
        var output = TextBuffer()
        while !isOver {
            if isPaced { sleeper.wait(timeout: start + receiver.elapsed - Clocks.monotonic) }
            output.append(bytes: receiver.nextEpoch()[...])
            try Console.drain(&output, threshold: isPaced ? 0 : 60_000)
        }
        try Console.drain(&output)
    }

    package mutating func run(on port: SimulatedPort) {
        let start = Clocks.monotonic
        while !isOver {
            if isPaced {
                guard port.wait(until: start + receiver.elapsed) else { return }
                port.offer(receiver.nextEpoch())
            } else {
                guard port.send(receiver.nextEpoch()) else { return }
            }
        }
        port.linger(forAsLongAsItTakes: !isPaced)
    }
}
