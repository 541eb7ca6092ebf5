import Glibc
import PinfixLinux
import PinfixSetup
import PinfixText

/// A FAT or exFAT file system on a disk that has just been plugged in.
struct Stick {
    let path: String
    /// The folder of this partition in /sys. It disappears when the stick is pulled.
    private let entry: String
    /// The folder of the whole disk in /sys.
    private let diskEntry: String

    init(_ given: String) throws(Failure) {
        guard let path = Files.resolved(given), path.isPath(within: "/dev"), let entry = Self.entry(of: path) else {
            throw Failure(
                .missingInput, "\(given.cited) is not a disk, or has been pulled.", remedy: "Plug the stick in again.")
        }
        self.path = path
        self.entry = entry
        diskEntry = Files.exists(entry + "/partition") ? Files.folder(of: entry) : entry
    }

    var isPresent: Bool { Files.exists(entry) }

    /// Whether one of `mounts` is of this disk, or of any partition on it.
    func isNamed(by mounts: [Mount]) -> Bool {
        let entries = mounts.compactMap { Files.resolved($0.device) }.compactMap(Self.entry(of:))
        return entries.contains { $0.isPath(within: diskEntry) }
    }

    /// Whether any part of the disk is mounted, is used for swap, or belongs to another device such as a RAID.
    ///
    /// The kernel refuses to open such a disk exclusively. That also detects a root file system beneath an overlay,
    /// which the mount table does not show.
    func isInUse() throws(Failure) -> Bool {
        let disk = "/dev/" + Files.name(of: diskEntry)
        do throws(Errno) { _ = try Descriptor(path: disk, flags: O_RDONLY | O_EXCL) } catch {
            guard error.code == EBUSY else { throw error.reading(disk) }
            return true
        }
        return false
    }

    /// Mounts the stick so that only `user` can use its files, and no program on it can be run.
    func mount(on folder: String, for user: Account) throws(Failure) {
        try Files.makeFolder(folder, mode: 0o755)
        do throws(Errno) {
            let type = try fileSystemType()
            let flags = UInt(MS_NOEXEC | MS_NOSUID | MS_NODEV | MS_NOATIME)
            try systemCall { Glibc.mount(path, folder, type, flags, "uid=\(String(user.number)),umask=077") }
        } catch {
            guard error.code == EROFS || error.code == EACCES else {
                throw Failure(
                    .inputOutput, "Cannot mount the stick: \(error.reason).",
                    remedy: "Let a PC check it, or try another.")
            }
            throw Failure(.inputOutput, "The stick is read-only.", remedy: "Unlock it, or try another.")
        }
    }

    /// Throws unless the stick is safe to pull afterwards, which means that it is not mounted anywhere else either.
    func unmount(from folder: String) throws(Failure) {
        do throws(Errno) { try systemCall { umount(folder) } } catch {
            throw Failure(
                .inputOutput, "Cannot unmount the stick: \(error.reason).",
                remedy: "Shut the board down before you pull it.")
        }
        guard isPresent, try isInUse() else { return }
        throw Failure(
            .inputOutput, "Another program has mounted the stick meanwhile.",
            remedy: "Eject it there before you pull it.")
    }

    /// exFAT has its name in the first sector, after a jump instruction of three bytes.
    private func fileSystemType() throws(Errno) -> String {
        var sector = [UInt8](repeating: 0, count: 512)
        _ = try Descriptor(path: path).readWaiting(into: &sector)
        return sector.dropFirst(3).starts(with: "EXFAT   ".utf8) ? "exfat" : "vfat"
    }

    private static func entry(of device: String) -> String? {
        Files.resolved("/sys/class/block/" + Files.name(of: device))
    }
}
