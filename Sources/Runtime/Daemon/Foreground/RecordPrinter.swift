import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Prints records on standard output without ever waiting for its reader.
///
/// The loop blocks signals, so Ctrl-C could not end a write that was waiting.
struct RecordPrinter {
    /// Once the end has been asked for, a reader that takes nothing for this long is given up.
    private static let patience: Duration = .seconds(2)

    /// Why nothing more can be printed.
    private(set) var failure: Failure?
    private let format: RecordFormat
    private var unprinted: TextBuffer = TextBuffer()
    private var deadline: Instant?

    init(format: RecordFormat) { self.format = format }

    /// Whether there are records that the reader has not taken yet.
    var isLagging: Bool { !unprinted.bytes.isEmpty }

    mutating func add(_ event: Event) {
        if failure == nil { Record(event).append(to: &unprinted, format: format) }
    }

    /// From now on, the reader must keep taking records or be given up.
    mutating func hurry(at now: Instant) { deadline = now + Self.patience }

    /// Writes as much as the reader takes at once, and has the loop wait for room for the rest.
    mutating func write(_ poller: inout Poller, at now: Instant) {
        var rest = unprinted.bytes[...]
        do throws(Failure) {
            // A pipe that is ready for writing takes PIPE_BUF bytes without waiting, but not always more.
            while !rest.isEmpty, Descriptor.standardOutput.wait(for: POLLOUT, timeout: .zero) {
                try Console.write(rest.prefix(Int(PIPE_BUF)))
                rest = rest.dropFirst(Int(PIPE_BUF))
                if deadline != nil { hurry(at: now) }
            }
            if !rest.isEmpty, let deadline, deadline <= now {
                throw Failure(
                    .inputOutput, "Stopped with records unprinted.", remedy: "Check the program that reads the output.")
            }
        } catch {
            failure = error
            rest = []
        }
        unprinted = TextBuffer()
        unprinted.append(bytes: rest)
        guard isLagging else { return }
        poller.add(Descriptor.standardOutput.number, reading: false, writing: true)
        poller.wake(at: deadline)
    }
}
