import Glibc
import PinfixCLinux

/// A read-only file in memory, of which only the parts that are asked for become resident.
package final class MappedFile {
    /// All zeros once `hasFailed`.
    package let bytes: UnsafeRawBufferPointer
    private let guardNumber: CInt?

    /// Fails with EINVAL for anything but a regular file, and never waits for a FIFO's writer.
    package init(path: String) throws(Errno) {
        guard try Files.status(path).kind == .regular else { throw Errno(EINVAL) }
        let file = try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK)
        let size = try file.status().size
        guard size > 0 else {
            bytes = UnsafeRawBufferPointer(start: nil, count: 0)
            guardNumber = nil
            return
        }
        let start = mmap(nil, size, PROT_READ, MAP_SHARED, file.number, 0)
        guard start != MAP_FAILED else { throw Errno.last }
        let number = pinfix_guard_mapping(start, UInt(size))
        guard number >= 0 else {
            munmap(start, size)
            throw Errno(EMFILE)
        }
        bytes = UnsafeRawBufferPointer(start: start, count: size)
        guardNumber = number
    }

    deinit {
        guard let guardNumber else { return }
        pinfix_unguard_mapping(guardNumber)
        munmap(UnsafeMutableRawPointer(mutating: bytes.baseAddress), bytes.count)
    }

    /// The file was cut short while mapped, or the disk could not read it.
    package var hasFailed: Bool { guardNumber.map(pinfix_mapping_has_failed) ?? false }
}

/// Control over which parts of a read-only file mapping count as resident.
package enum Paging {
    private static let pageSize: Int = Int(getpagesize())

    /// Makes a fault in `part` bring in no more than its own pages.
    ///
    /// The kernel maps whatever it has cached around a fault, up to 2 MB, but never past the edge of a region, and
    /// advice that differs from its neighbours' makes the part a region of its own. This advice also stops readahead.
    package static func isolate(_ part: UnsafeRawBufferPointer) {
        let start = Int(bitPattern: part.baseAddress)
        advise(MADV_RANDOM, from: start & -pageSize, to: start + part.count)
    }

    /// Undoes `isolate` and hands the pages back to the kernel's cache. They can still be read.
    package static func release(_ whole: UnsafeRawBufferPointer) {
        let start = Int(bitPattern: whole.baseAddress)
        for advice in [MADV_DONTNEED, MADV_NORMAL] {
            advise(advice, from: (start + pageSize - 1) & -pageSize, to: (start + whole.count) & -pageSize)
        }
    }

    private static func advise(_ advice: CInt, from start: Int, to end: Int) {
        if end > start { madvise(UnsafeMutableRawPointer(bitPattern: start), end - start, advice) }
    }
}
