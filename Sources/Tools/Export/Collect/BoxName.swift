import Glibc
import PinfixLinux
import PinfixText

/// The name of a box's folder on a stick: `pinfix-van-3fa9c2`.
package enum BoxName {
    package static var current: String {
        var name = [UInt8](repeating: 0, count: 256)
        _ = name.withUnsafeMutableBytes { gethostname($0.baseAddress!.assumingMemoryBound(to: CChar.self), 255) }
        // The board's serial number comes first: cloned cards share a machine-id, and a read-only root may not keep one.
        let identities = ["/sys/firmware/devicetree/base/serial-number", "/etc/machine-id"].compactMap(Files.attribute)
        return spelled(
            host: String(decoding: name.prefix { $0 != 0 }, as: UTF8.self),
            identity: identities.first { $0.utf8.contains { $0 > UInt8(ascii: "0") } } ?? "")
    }

    /// Only small letters, digits and hyphens, which FAT takes however it is mounted. The prefix rules out `con` and `aux`.
    package static func spelled(host: String, identity: String) -> String {
        let words = host.asciiLowercased.utf8.prefix(40).split {
            !(0x61...0x7A).contains($0) && !(0x30...0x39).contains($0)
        }
        // FNV-1a, cut short: it tells boxes apart without giving their identity away.
        let hash = identity.utf8.reduce(0x811C_9DC5 as UInt32) { ($0 ^ UInt32($1)) &* 0x0100_0193 }
        let mark = String(String(hash >> 8 | 1 << 24, radix: 16).dropFirst())
        return (["pinfix"] + words.map { String(decoding: $0, as: UTF8.self) } + [mark]).joined(separator: "-")
    }
}
