import Glibc
import PinfixLinux
import PinfixText

/// An open source of a receiver's bytes. A tty is put in raw mode and locked against other programs, and gets its
/// former settings back when it is closed.
final class Port {
    enum Kind { case terminal, device, pipe, standardInput, connection }

    /// The major device number of /dev/null, /dev/zero and similar devices.
    private static let memoryDevices: Int = 1

    let path: String
    /// `path` with its symbolic links resolved.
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

    /// Opens a device or a named pipe. The path `-` means standard input.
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
        // The kernel lets root open a tty that another program has locked with TIOCEXCL, so check that flag here.
        // Ignore it on a pty, where it stays set after its owner has gone.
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

    /// Whether the named pipe has been removed or created anew. Reading does not show that: pinfix holds the old
    /// pipe open for writing too, so it never ends.
    var isReplaced: Bool { kind == .pipe && (try? Files.status(path).inode) != (try? descriptor.status().inode) }

    /// Whether this is a `ttyACM` device, which is usually a receiver's own USB port and not a serial line.
    var isACM: Bool { Files.name(of: target).hasPrefix("ttyACM") }

    /// Reads without waiting. Returns nil if the device has failed.
    func read(into buffer: inout [UInt8]) -> ReadOutcome? {
        // Standard input is shared with other programs, so it is not made non-blocking.
        if kind == .standardInput, !descriptor.wait(for: POLLIN, timeout: .zero) { return .wouldBlock }
        let outcome = try? descriptor.read(into: &buffer)
        // A named pipe that was opened read-only also gives end of file before its first writer comes. Only a real
        // end makes poll report a hang-up.
        let awaitsWriter = kind == .pipe && outcome == .endOfFile && !descriptor.wait(for: POLLIN, timeout: .zero)
        return awaitsWriter ? .wouldBlock : outcome
    }

    /// Discards the bytes that wait to be read. From a pipe it takes at most a megabyte, since the writer may never
    /// stop.
    func discardQueued() {
        guard kind != .terminal else { return descriptor.discardQueued() }
        var buffer = [UInt8](repeating: 0, count: 4096)
        for _ in 0..<256 {
            guard case .bytes? = read(into: &buffer) else { return }
        }
    }

    /// Sends a short command without waiting, and ignores a failure. Nothing is sent to a connection, or to a pipe,
    /// from which pinfix would read its own command back.
    func send(_ command: [UInt8]) {
        if !command.isEmpty, kind == .terminal || kind == .device { _ = try? descriptor.writeSome(command[...]) }
    }

    /// Opens for reading and writing if that is permitted, and otherwise read-only. Write access is needed to send
    /// commands. It also keeps a named pipe from ending when one writer closes it before the next opens it.
    private static func open(_ path: String) throws(Errno) -> Descriptor {
        do throws(Errno) { return try Descriptor(path: path, flags: O_RDWR | O_NONBLOCK) } catch {
            guard error.isPermission else { throw error }
            return try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK)
        }
    }

    /// Whether a running process has claimed the device with a lock file. minicom and similar programs use no other
    /// lock.
    private static func hasLockFile(_ device: String) -> Bool {
        guard let text = Files.attribute("/run/lock/LCK..\(Files.name(of: device))"),
            let holder = text.words.first.flatMap({ pid_t($0) }), holder > 0
        else { return false }
        return kill(holder, 0) == 0 || errno == EPERM
    }
}
