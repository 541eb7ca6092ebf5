import Glibc
import PinfixCLinux

/// One line of /etc/fstab, or of the kernel's list of what is mounted.
package struct Mount: Equatable, Sendable {
    package var source: String
    package var folder: String
    package var type: String
    package var options: [String]

    package init(source: String = "", folder: String, type: String, options: [String] = []) {
        self.source = source
        self.folder = folder
        self.type = type
        self.options = options
    }

    /// Reads a table such as /etc/fstab. The list is empty if the file cannot be read.
    package static func all(in table: String) -> [Mount] {
        guard let file = setmntent(table, "re") else { return [] }
        defer { endmntent(file) }
        var entry = mntent()
        var line = [CChar](repeating: 0, count: 8192)
        return line.withUnsafeMutableBufferPointer { line in
            var mounts: [Mount] = []
            while getmntent_r(file, &entry, line.baseAddress, CInt(line.count)) != nil {
                let options = String(cString: entry.mnt_opts).split(separator: ",").map(String.init)
                mounts.append(
                    Mount(
                        source: String(cString: entry.mnt_fsname), folder: String(cString: entry.mnt_dir),
                        type: String(cString: entry.mnt_type), options: options)
                )
            }
            return mounts
        }
    }
}

extension String {
    /// Whether this path is `folder` or lies under it.
    package func isPath(within folder: String) -> Bool {
        self == folder || utf8.starts(with: (folder == "/" ? folder : folder + "/").utf8)
    }
}
