import Glibc
import Linux
import Receiver

extension Diagnosis {
    /// Every diagnosis that can be made of one port.
    static func possible(on path: String, baud: Int?) -> [Diagnosis] {
        let refusals: [Diagnosis] = [EACCES, EPERM, ENOENT, ENXIO, ENODEV, EIO].map { .cannotOpen(path, Errno($0)) }
        let others: [Diagnosis] = [
            .notSerial(path), .locked(path), .console(path), .unplugged(path), .silent(path), .noise(path, baud: baud),
            .noise(path, baud: nil), .badChecksums(path), .noChecksums(path), .binary(path),
        ]
        return refusals + others
    }

    var port: String? {
        switch self {
        case .noCandidates, .log: nil
        case .cannotOpen(let path, _), .notSerial(let path), .locked(let path), .console(let path),
            .unplugged(let path), .silent(let path), .noise(let path, _), .badChecksums(let path),
            .noChecksums(let path), .binary(let path):
            path
        }
    }
}
