import PinfixLinux
import PinfixText

/// The name of a box's folder on a stick, such as `pinfix-van-3fa9c2`: its host name, and a hash of its identity.
package enum BoxName {
    /// The board's serial number is preferred, because cloned cards share a machine-id, and a read-only root may get a
    /// new one at each boot.
    private static let identityFiles: [String] = ["/sys/firmware/devicetree/base/serial-number", "/etc/machine-id"]
    private static let longestHost: Int = 40

    package static var current: String {
        // A board that has no serial number gives zeros, with a NUL at the end.
        let identities = identityFiles.compactMap(Files.attribute)
        let identity = identities.first { $0.utf8.contains { $0 > UInt8(ascii: "0") } }
        return spelled(host: Files.attribute("/proc/sys/kernel/hostname") ?? "", identity: identity ?? "")
    }

    /// The name has only lower-case letters, digits and hyphens, which FAT accepts with any mount options. Its prefix
    /// keeps it from being a name that Windows reserves, such as `con`.
    package static func spelled(host: String, identity: String) -> String {
        let letters = UInt8(ascii: "a")...UInt8(ascii: "z")
        let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
        let words = host.asciiLowercased.utf8.prefix(longestHost).split {
            !letters.contains($0) && !digits.contains($0)
        }
        let parts = ["pinfix"] + words.map { String(decoding: $0, as: UTF8.self) } + [shortHash(of: identity)]
        return parts.joined(separator: "-")
    }

    /// The first six hexadecimal digits of the 32-bit FNV-1a hash. They tell boxes apart without revealing the
    /// identity.
    /// Changing this would give each box a second folder on the sticks that it has used.
    private static func shortHash(of identity: String) -> String {
        let offsetBasis: UInt32 = 0x811C_9DC5
        let prime: UInt32 = 0x0100_0193
        let hash = identity.utf8.reduce(offsetBasis) { ($0 ^ UInt32($1)) &* prime }
        let digits = String(hash >> 8, radix: 16)
        return String(repeating: "0", count: 6 - digits.count) + digits
    }
}
