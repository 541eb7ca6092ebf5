import Glibc
import PinfixLinux
import PinfixText

/// A file on a disk that is mounted read-only, whose contents are changed by writing to its own blocks on the disk.
///
/// GRUB keeps its environment in the same way. No table, folder entry or dirty flag of the file system is written, so a
/// power cut can leave the text half changed, but cannot harm the file system that the box boots from.
struct FixedFile {
    /// The requests of ioctl(2) that give a file system's block size, and the place on the disk of a file's block.
    private static let blockSizeRequest: UInt = 2
    private static let blockPlaceRequest: UInt = 1
    /// An editor on a PC may have made the file larger. No more than this is ever written.
    private static let largestSize: Int = 65536

    let size: Int
    private let file: File

    init(_ path: String) throws(Failure) {
        file = try File(reading: path)
        size = min(try file.status().size, Self.largestSize)
    }

    /// Writes only the blocks that differ. `bytes` has `size` bytes.
    func overwrite(with bytes: [UInt8]) throws(Failure) {
        // The kernel does not notice a write to the disk, so drop what it remembers of the file from an earlier run.
        posix_fadvise(file.descriptor.number, 0, 0, POSIX_FADV_DONTNEED)
        let old = try file.bytes(in: 0..<size)
        guard old != bytes, old.count == size else { return }
        let disk = try openDisk()
        let blockSize = try ask(Self.blockSizeRequest, about: 0)
        for start in stride(from: 0, to: size, by: blockSize) {
            let range = start..<min(start + blockSize, size)
            guard old[range] != bytes[range] else { continue }
            let place = try ask(Self.blockPlaceRequest, about: start / blockSize) * blockSize
            // This guards against writing anywhere else, should the kernel's answer be misunderstood.
            guard place > 0, try disk.bytes(in: place..<place + range.count).elementsEqual(old[range]) else {
                throw Failure(
                    .inputOutput, "\(file.name.printable) is not where the kernel says, so it was left alone.")
            }
            lseek(disk.descriptor.number, place, SEEK_SET)
            try disk.write(bytes[range])
        }
        try disk.sync()
    }

    private func openDisk() throws(Failure) -> File {
        let folder = Files.resolved(Files.folder(of: file.name))
        guard let mount = Mount.all(in: "/proc/self/mounts").last(where: { $0.folder == folder }),
            mount.options.contains("ro"), mount.source.isPath(within: "/dev")
        else { throw Failure(.inputOutput, "\(file.name.printable) is not on a disk that is mounted read-only.") }
        return try File(writing: mount.source, flags: O_RDWR)
    }

    private func ask(_ request: UInt, about number: Int) throws(Failure) -> Int {
        var value = CInt(number)
        try systemCall(writing: file.name) { ioctl(file.descriptor.number, request, &value) }
        return Int(value)
    }
}
