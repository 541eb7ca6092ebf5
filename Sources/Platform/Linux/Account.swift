import PinfixText

/// A line of /etc/passwd or /etc/group. Read directly, because the name service's libraries are large.
package struct Account: Equatable, Sendable {
    package var name: String
    package var number: UInt32
    /// A group's users, apart from those whose main group it is.
    package var members: [String]

    package static func users(root: String = "") -> [Account] { read(root + "/etc/passwd") }
    package static func groups(root: String = "") -> [Account] { read(root + "/etc/group") }

    /// The group whose members may read the receiver, and so its fixes.
    package static var dialout: Account? { groups().first { $0.name == "dialout" } }

    private static func read(_ path: String) -> [Account] {
        ((try? Files.read(path, limit: 4 << 20)) ?? []).split(separator: 0x0A).compactMap { line in
            let fields = line.split(separator: 0x3A, omittingEmptySubsequences: false)
                .map { String(decoding: $0, as: UTF8.self) }
            guard fields.count >= 4, let number = UInt32(fields[2]) else { return nil }
            return Account(name: fields[0], number: number, members: fields.count == 4 ? fields[3].words : [])
        }
    }
}
