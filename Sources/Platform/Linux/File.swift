import Glibc

/// An open file that knows its name, so that each of its errors says which file it was.
package struct File: Sendable {
    /// What messages call the file. It is usually the path.
    package let name: String
    package let descriptor: Descriptor

    static let scratchPrefix: String = ".pinfix-scratch-"

    package init(_ descriptor: Descriptor, name: String) {
        self.name = name
        self.descriptor = descriptor
    }

    /// `flags` are those of open(2), beside `O_RDONLY`.
    package init(reading path: String, flags: CInt = 0) throws(Failure) {
        name = path
        do { descriptor = try Descriptor(path: path, flags: O_RDONLY | flags) } catch { throw error.reading(path) }
    }

    /// `flags` are those of open(2). Give a `name` if `path` is a temporary file that will be renamed, so that errors
    /// show the final name.
    package init(writing path: String, flags: CInt = O_WRONLY, mode: mode_t = 0o666, name: String? = nil)
        throws(Failure)
    {
        let name = name ?? path
        self.name = name
        do { descriptor = try Descriptor(path: path, flags: flags, mode: mode) } catch { throw error.writing(name) }
    }

    /// Makes a temporary file in `folder`. It is unlinked at once, so that not even a crash leaves it behind.
    package init(scratchIn folder: String, name: String) throws(Failure) {
        var path = Array("\(folder)/\(Self.scratchPrefix)XXXXXX".utf8CString)
        let number = mkstemp(&path)
        guard number >= 0 else { throw Errno.last.writing(name) }
        unlink(path)
        self.init(Descriptor(owning: number), name: name)
    }

    package func status() throws(Failure) -> FileStatus {
        do { return try descriptor.status() } catch { throw error.reading(name) }
    }

    /// Reads into the start of `buffer`, waiting for input if need be. Returns the count, which is 0 at the end.
    package func read(into buffer: inout [UInt8]) throws(Failure) -> Int {
        do { return try descriptor.readWaiting(into: &buffer) } catch { throw error.reading(name) }
    }

    /// Reads from `offset`, and leaves the file's position alone. Returns the count, which is 0 at the end.
    package func read(into buffer: inout [UInt8], at offset: Int) throws(Failure) -> Int {
        let outcome: ReadOutcome
        do { outcome = try descriptor.read(into: &buffer, at: offset) } catch { throw error.reading(name) }
        guard case .bytes(let count) = outcome else { return 0 }
        return count
    }

    /// Returns fewer bytes than were asked for if the file ends first.
    package func bytes(in range: Range<Int>) throws(Failure) -> [UInt8] {
        guard !range.isEmpty else { return [] }
        var buffer = [UInt8](repeating: 0, count: range.count)
        let count = try read(into: &buffer, at: range.lowerBound)
        buffer.removeLast(range.count - count)
        return buffer
    }

    package func write(_ bytes: ArraySlice<UInt8>) throws(Failure) {
        do { try descriptor.write(bytes) } catch { throw error.writing(name) }
    }

    /// Returns once the data and all metadata are on the disk.
    package func sync() throws(Failure) { try systemCall(writing: name) { fsync(descriptor.number) } }

    /// Returns once the data and the size are on the disk. It spares the write of the modification time.
    package func syncData() throws(Failure) { try systemCall(writing: name) { fdatasync(descriptor.number) } }

    package func truncate(to size: Int) throws(Failure) {
        try systemCall(writing: name) { ftruncate(descriptor.number, size) }
    }
}

/// Runs a system call that changes `path`, and names that path if the call fails.
package func systemCall(writing path: String, _ call: () -> CInt) throws(Failure) {
    do { try systemCall(call) } catch { throw error.writing(path) }
}
