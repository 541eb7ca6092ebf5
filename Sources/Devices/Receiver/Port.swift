import Glibc
import PinfixLinux
import PinfixText

/// An open source of a receiver's bytes. A tty is in raw mode, is held against other programs, and is left as found.
final class Port {
    enum Kind { case terminal, device, pipe, standardInput, connection }

    /// The driver of /dev/null, /dev/zero and their like.
    private static let memoryDevices: Int = 1

    let path: String
    /// The device's own path, where `path` is a link.
    let target: String
    let descriptor: Descriptor
    let kind: Kind
    private var formerModes: termios?

    init(connection: Descriptor, name: String) {
        path = name
        target = name
        descriptor = connection
        kind = .connection
    }

    /// `-` is standard input.
    init(path: String, baud: Int) throws(Diagnosis) {
        self.path = InputFile.name(of: path)
        target = Files.resolved(path) ?? path
        guard !Self.hasLockFile(target) else { throw .locked(path) }
        let status: FileStatus
        do throws(Errno) {
            descriptor = path == "-" ? .standardInput : try Self.open(path)
            status = try descriptor.status()
        } catch {
            throw error.code == EISDIR ? .notSerial(path) : .cannotOpen(path, error)
        }
        switch status.kind {
        case .regular, .directory, .other: throw .notSerial(self.path)
        case .characterDevice where status.major == Self.memoryDevices: throw .notSerial(self.path)
        case _ where path == "-": kind = .standardInput
        case .characterDevice: kind = descriptor.isTerminal ? .terminal : .device
        case .pipe, .socket: kind = .pipe
        }
        guard kind == .standardInput || descriptor.tryLock() else { throw .locked(path) }
        guard kind == .terminal else { return }
        // Root is let past TIOCEXCL, so it has to ask. On a pty the flag outlives its owner and proves nothing.
        guard !descriptor.isExclusive || target.hasPrefix("/dev/pts/") else { throw .locked(path) }
        do throws(Errno) {
            formerModes = try descriptor.terminalModes()
            try descriptor.makeRaw(baud: baud)
        } catch {
            throw .cannotOpen(path, error)
        }
        descriptor.setExclusive(true)
    }

    deinit {
        guard let formerModes else { return }
        descriptor.restore(formerModes)
        descriptor.setExclusive(false)
    }

    var isPipe: Bool { kind == .pipe || kind == .standardInput }

    /// A named pipe that is held for writing too never ends, even when it has been removed and made again.
    var isReplaced: Bool { kind == .pipe && (try? Files.status(path).inode) != (try? descriptor.status().inode) }

    /// Whether this may be a receiver's own USB port.
    var isACM: Bool { Files.name(of: target).hasPrefix("ttyACM") }

    /// Never waits. Nil means that the device has failed.
    func read(into buffer: inout [UInt8]) -> ReadOutcome? {
        // Standard input is shared with other programs, so it is not made non-blocking.
        if kind == .standardInput, !descriptor.wait(for: POLLIN, timeout: .zero) { return .wouldBlock }
        let outcome = try? descriptor.read(into: &buffer)
        // A named pipe that may only be read gives an end before its first writer too, but no hang-up.
        let awaitsWriter = kind == .pipe && outcome == .endOfFile && !descriptor.wait(for: POLLIN, timeout: .zero)
        return awaitsWriter ? .wouldBlock : outcome
    }

    /// Throws away what waits to be read, up to a megabyte.
    func discardQueued() {
        guard kind != .terminal else { return descriptor.discardQueued() }
        var buffer = [UInt8](repeating: 0, count: 4096)
        for _ in 0..<256 {
            guard case .bytes? = read(into: &buffer) else { return }
        }
    }

    /// Commands are short, and a port that takes none must not hold up the loop. A pipe would hand them back.
    func send(_ command: [UInt8]) {
        if !command.isEmpty, kind == .terminal || kind == .device { _ = try? descriptor.writeSome(command[...]) }
    }

    /// The right to read is enough, unless there are commands to send. Holding a named pipe for writing too keeps it
    /// from ending between two writers.
    private static func open(_ path: String) throws(Errno) -> Descriptor {
        do throws(Errno) { return try Descriptor(path: path, flags: O_RDWR | O_NONBLOCK) } catch {
            guard error.isPermission else { throw error }
            return try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK)
        }
    }

    /// minicom and its kind announce themselves only with a file that holds their process number.
    private static func hasLockFile(_ device: String) -> Bool {
        guard let text = Files.attribute("/run/lock/LCK..\(Files.name(of: device))"),
            let holder = text.words.first.flatMap({ pid_t($0) }), holder > 0
        else { return false }
        return kill(holder, 0) == 0 || errno == EPERM
    }
}
