import Glibc
import PinfixText

package struct FileStatus: Equatable, Sendable {
    package enum Kind: Sendable { case regular, directory, characterDevice, pipe, socket, other }

    package var kind: Kind
    package var size: Int
    package var permissions: mode_t
    package var owner: uid_t
    package var group: gid_t
    package var device: UInt
    package var inode: UInt
    /// The number of hard links. It is zero for an open file that has been deleted.
    package var links: Int
    /// For a device node, the major number, which says which driver it belongs to.
    package var major: Int
    /// When the content last changed, as a time since 1970 by the wall clock.
    package var modified: Duration
    /// When the file was created, or its content, owner or permissions last changed.
    package var changed: Duration

    init(_ raw: stat) {
        kind =
            switch raw.st_mode & S_IFMT {
            case S_IFREG: .regular
            case S_IFDIR: .directory
            case S_IFCHR: .characterDevice
            case S_IFIFO: .pipe
            case S_IFSOCK: .socket
            default: .other
            }
        size = raw.st_size
        permissions = raw.st_mode & 0o7777
        owner = raw.st_uid
        group = raw.st_gid
        device = UInt(raw.st_dev)
        inode = UInt(raw.st_ino)
        links = Int(raw.st_nlink)
        major = Int(raw.st_rdev >> 8 & 0xFFF)
        modified = Duration(raw.st_mtim)
        changed = Duration(raw.st_ctim)
    }
}

/// Operations on whole files and folders, by path. Each error names the path.
package enum Files {
    /// If `path` is a symbolic link, this gives the status of what it leads to.
    package static func status(_ path: String) throws(Failure) -> FileStatus {
        var raw = stat()
        guard stat(path, &raw) == 0 else { throw Errno.last.reading(path) }
        return FileStatus(raw)
    }

    package static func exists(_ path: String) -> Bool { access(path, F_OK) == 0 }

    /// Whether nothing is at `path`. It is false for a path in a folder that may not be entered, as is `exists`.
    package static func isMissing(_ path: String) -> Bool { !exists(path) && Errno.last.isMissing }

    /// Reads a whole file, and fails with EFBIG as soon as it proves longer than `limit`.
    package static func read(_ path: String, limit: Int) throws(Failure) -> [UInt8] {
        let file = try File(reading: path)
        var chunk = [UInt8](repeating: 0, count: 4096)
        var bytes: [UInt8] = []
        while case let count = try file.read(into: &chunk), count > 0 {
            guard bytes.count + count <= limit else { throw Errno(EFBIG).reading(path) }
            bytes.append(contentsOf: chunk[..<count])
        }
        return bytes
    }

    /// Returns the text of a small file in /sys or /proc without its line end, or nil if it cannot be read.
    package static func attribute(_ path: String) -> String? {
        (try? read(path, limit: 65536)).map { String(decoding: $0, as: UTF8.self).trimmed }
    }

    /// The names in a folder, sorted, without `.` and `..`.
    package static func names(in folder: String) throws(Failure) -> [String] {
        guard let stream = opendir(folder) else { throw Errno.last.reading(folder) }
        defer { closedir(stream) }
        var names: [String] = []
        while let entry = readdir(stream) {
            // `d_name` is declared as 256 bytes, but an entry ends after its name. Copying the whole field could read
            // past it.
            guard let field = entry.pointer(to: \.d_name) else { continue }
            let name = String(cString: UnsafeRawPointer(field).assumingMemoryBound(to: CChar.self))
            if name != "." && name != ".." { names.append(name) }
        }
        return names.sorted()
    }

    /// The absolute path with every link followed, or nil if nothing is there.
    package static func resolved(_ path: String) -> String? {
        guard let absolute = realpath(path, nil) else { return nil }
        defer { free(absolute) }
        return String(cString: absolute)
    }

    /// The path that a symbolic link holds, or nil if `path` is not a link.
    package static func target(ofLink path: String) -> String? {
        var target = [CChar](repeating: 0, count: Int(PATH_MAX))
        let length = readlink(path, &target, target.count)
        guard length > 0 else { return nil }
        return String(decoding: target[..<length].map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }

    package static func folder(of path: String) -> String {
        guard let slash = path.utf8.lastIndex(of: UInt8(ascii: "/")) else { return "." }
        return slash == path.startIndex ? "/" : String(decoding: path.utf8[..<slash], as: UTF8.self)
    }

    package static func name(of path: String) -> String {
        path.utf8.split(separator: UInt8(ascii: "/")).last.map { String(decoding: $0, as: UTF8.self) } ?? path
    }

    /// The folder that holds the running program.
    package static var programFolder: String? { resolved("/proc/self/exe").map(folder(of:)) }

    /// Creates a folder and any that are missing above it.
    package static func makeFolder(_ path: String, mode: mode_t = 0o777) throws(Failure) {
        if exists(path) { return }
        let parent = folder(of: path)
        if parent != path { try makeFolder(parent, mode: mode) }
        if mkdir(path, mode) != 0, errno != EEXIST { throw Errno.last.writing(path) }
    }

    /// Makes a new, renamed or removed name in `folder` last through a power cut.
    package static func syncFolder(_ folder: String) throws(Failure) {
        try File(writing: folder, flags: O_RDONLY | O_DIRECTORY).sync()
    }

    /// FAT keeps a file's size and place in the entry with its name, and fills in a new entry only when the file itself
    /// is synced. Without that sync, a power cut in the next half minute would leave the renamed file empty.
    package static func rename(_ path: String, to newPath: String, syncs: Bool = true) throws(Failure) {
        try systemCall(writing: newPath) { Glibc.rename(path, newPath) }
        // The file has its new name by now, so a failure must not be taken for one of the renaming.
        if syncs { try? File(writing: newPath, flags: O_RDONLY).sync() }
    }

    package static func remove(_ path: String) throws(Failure) { try systemCall(writing: path) { unlink(path) } }

    /// Puts `bytes` at `path` so that a power cut leaves either the old file or the new one.
    package static func replace(_ path: String, with bytes: [UInt8], mode: mode_t = 0o666) throws(Failure) {
        let replacement = try Replacement(of: path, mode: mode)
        try replacement.file.write(bytes[...])
        try replacement.commit()
    }
}
