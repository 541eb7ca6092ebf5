import Geo
import PinfixExport
import PinfixHTTP
import PinfixLinux

/// A file that is sent while it is being made, so that a year takes no more memory than a day.
///
/// A thread writes it into a pipe, and the loop passes it on. A slow client fills the pipe, which makes the thread wait.
final class Download {
    private static let chunkSize: Int = 32 << 10

    /// Since when the client has had bytes that it did not take. It is nil while the client keeps up.
    private(set) var stalledSince: Instant?
    private let exchange: Exchange
    private let head: ResponseHead
    /// Closing it makes the thread's next write fail, and so ends the thread.
    private var pipe: Descriptor?
    private let job: Job<Failure?>
    private var hasBegun: Bool = false

    /// `name` is what the browser is to call the file. It must need no quoting in a header.
    init(
        named name: String, type: MediaType, for exchange: Exchange,
        write: @escaping @Sendable (Output) throws(Failure) -> Void
    ) throws(Failure) {
        self.exchange = exchange
        var head = ResponseHead(.ok, type: type)
        head.headers["Content-Disposition"] = "attachment; filename=\"\(name)\""
        self.head = head
        let ends: (reading: Descriptor, writing: Descriptor)
        do { ends = try Descriptor.pipe() } catch { throw error.writing(name) }
        pipe = ends.reading
        let file = File(ends.writing, name: name)
        job = Job(on: WorkerThread()) {
            do throws(Failure) { try write(Output(file)) } catch { return error }
            return nil
        }
    }

    var peer: SocketAddress.Host { exchange.peer }

    func cancel() {
        exchange.abort()
        pipe = nil
        stalledSince = nil
    }

    /// Returns false once the download is over.
    func advance(_ poller: inout Poller, at now: Instant) -> Bool {
        // The outcome is taken before the pipe is read. Once there is one, an empty pipe means that all has been read.
        let outcome = job.result
        if !exchange.isOpen { cancel() }
        guard let pipe else {
            // The download counts towards the limit until its thread has ended.
            job.watch(with: &poller)
            return outcome == nil
        }
        guard exchange.hasRoom else { return true }
        stalledSince = nil
        if case let failure?? = outcome {
            fail(with: failure)
            return false
        }
        if passChunk(from: pipe) {
            stalledSince = now
            return true
        }
        guard outcome != nil else {
            poller.add(pipe.number)
            job.watch(with: &poller)
            return true
        }
        begin()
        exchange.end()
        return false
    }

    /// Returns false if the pipe is empty.
    private func passChunk(from pipe: Descriptor) -> Bool {
        var chunk = [UInt8](repeating: 0, count: Self.chunkSize)
        guard case .bytes(let count)? = try? pipe.read(into: &chunk) else { return false }
        begin()
        exchange.send(chunk[..<count])
        return true
    }

    /// The status is sent only with the first bytes, so that a bad date or a missing journal still gets its message.
    private func begin() {
        if !hasBegun { exchange.begin(head) }
        hasBegun = true
    }

    private func fail(with failure: Failure) {
        guard hasBegun else { return exchange.answer(with: Reply(failure)) }
        Console.warn("A download was broken off. " + failure.message)
        exchange.abort()
    }
}
