import Glibc
import PinfixLinux
import PinfixText

/// A tty in raw mode that is held against other programs.
final class SerialPort {
    let path: String
    let descriptor: Descriptor

    init(path: String, baud: Int) throws(Diagnosis) {
        self.path = path
        let target = Files.resolved(path) ?? path
        guard !Self.hasLockFile(target) else { throw .locked(path) }
        let opened: Descriptor
        do throws(Errno) {
            opened = try Self.open(path)
        } catch {
            throw error.code == EISDIR ? .notSerial(path) : .cannotOpen(path, error)
        }
        guard opened.isTerminal else { throw .notSerial(path) }
        // Root is let past TIOCEXCL, so it has to ask. On a pty the flag outlives its owner and proves nothing.
        guard opened.tryLock(), !opened.isExclusive || target.hasPrefix("/dev/pts/") else { throw .locked(path) }
        do throws(Errno) { try opened.makeRaw(baud: baud) } catch { throw .cannotOpen(path, error) }
        opened.setExclusive(true)
        opened.discardQueued()
        descriptor = opened
    }

    deinit { descriptor.setExclusive(false) }

    /// Commands are short, and a port that takes none must not hold up the loop.
    func send(_ command: [UInt8]) {
        if !command.isEmpty { _ = try? descriptor.writeSome(command[...]) }
    }

    /// Only `standby` writes, so the right to read is enough.
    private static func open(_ path: String) throws(Errno) -> Descriptor {
        do throws(Errno) {
            return try Descriptor(path: path, flags: O_RDWR | O_NONBLOCK)
        } catch {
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
