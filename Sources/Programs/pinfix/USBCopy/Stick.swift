import Glibc
import PinfixLinux
import PinfixSetup
import PinfixText

/// A FAT or exFAT file system on a disk that has just been plugged in.
struct Stick {
    let path: String
    /// Its folder in /sys, which goes when it is pulled.
    private let entry: String
    /// The whole disk's folder there.
    private let diskEntry: String

    init(_ given: String) throws(Failure) {
        guard let path = Files.resolved(given), path.isPath(within: "/dev"),
            let entry = Files.resolved("/sys/class/block/" + Files.name(of: path))
        else {
            throw Failure(
                .missingInput, "\(given.cited) is not a disk, or has been pulled.", remedy: "Plug the stick in again.")
        }
        self.path = path
        self.entry = entry
        diskEntry = Files.exists(entry + "/partition") ? Files.folder(of: entry) : entry
    }

    var isPresent: Bool { Files.exists(entry) }

    /// Whether a mount of the system's own names any part of its disk.
    func isNamed(by mounts: [Mount]) -> Bool {
        mounts.contains { mount in
            let entry = Files.resolved(mount.device).flatMap {
                Files.resolved("/sys/class/block/" + Files.name(of: $0))
            }
            return entry?.isPath(within: diskEntry) == true
        }
    }

    /// Whether any part of its disk is mounted, swapped to or under another device. The kernel knows that even of a root
    /// which no list shows, as below an overlay.
    func isInUse() throws(Failure) -> Bool {
        let disk = "/dev/" + Files.name(of: diskEntry)
        do throws(Errno) { _ = try Descriptor(path: disk, flags: O_RDONLY | O_EXCL) } catch {
            guard error.code == EBUSY else { throw error.reading(disk) }
            return true
        }
        return false
    }

    /// Only `user` can reach its files, and nothing there can be run.
    func mount(on folder: String, for user: Account) throws(Failure) {
        try Files.makeFolder(folder, mode: 0o755)
        do throws(Errno) {
            var start = [UInt8](repeating: 0, count: 512)
            _ = try Descriptor(path: path).readWaiting(into: &start)
            let type = start.dropFirst(3).starts(with: "EXFAT   ".utf8) ? "exfat" : "vfat"
            let flags = UInt(MS_NOEXEC | MS_NOSUID | MS_NODEV | MS_NOATIME)
            try systemCall { Glibc.mount(path, folder, type, flags, "uid=\(String(user.number)),umask=077") }
        } catch {
            guard error.code == EROFS || error.code == EACCES else {
                throw Failure(
                    .inputOutput, "Cannot mount it: \(error.reason).", remedy: "Let a PC check it, or try another.")
            }
            throw Failure(.inputOutput, "It is read-only.", remedy: "Unlock it, or try another.")
        }
    }

    /// Returns only if nothing has it mounted any more.
    func unmount(from folder: String) throws(Failure) {
        do throws(Errno) { try systemCall { umount(folder) } } catch {
            throw Failure(
                .inputOutput, "Cannot unmount it: \(error.reason).", remedy: "Shut the board down before you pull it.")
        }
        guard isPresent, try isInUse() else { return }
        throw Failure(
            .inputOutput, "Something else has mounted it meanwhile.", remedy: "Eject it there before you pull it.")
    }
}
