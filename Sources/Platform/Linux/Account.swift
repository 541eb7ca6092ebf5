import Glibc

/// A user or a group. glibc's look-ups share one buffer, so two threads must not use them at the same time.
package struct Account: Equatable, Sendable {
    package var name: String
    package var number: UInt32
    /// The users that /etc/group lists for a group. A user whose main group it is may not be among them.
    package var members: [String] = []

    /// The group that may open serial ports. Its members could read the receiver anyway, so they may read the journal
    /// too.
    package static let dialout: Account? = group(named: "dialout")

    package static func user(number: uid_t) -> Account? { getpwuid(number).map { Account($0.pointee) } }
    package static func group(number: gid_t) -> Account? { getgrgid(number).map { Account($0.pointee) } }

    /// To look in another system's files, give as `root` the folder where its card is mounted.
    package static func user(named name: String, root: String = "") -> Account? {
        if root.isEmpty { return getpwnam(name).map { Account($0.pointee) } }
        return find(name, in: root + "/etc/passwd") { fgetpwent($0).map { Account($0.pointee) } }
    }

    package static func group(named name: String, root: String = "") -> Account? {
        if root.isEmpty { return getgrnam(name).map { Account($0.pointee) } }
        return find(name, in: root + "/etc/group") { fgetgrent($0).map { Account($0.pointee) } }
    }

    private static func find(_ name: String, in path: String, next: (UnsafeMutablePointer<FILE>) -> Account?)
        -> Account?
    {
        guard let file = fopen(path, "re") else { return nil }
        defer { fclose(file) }
        while let account = next(file) {
            if account.name == name { return account }
        }
        return nil
    }
}

extension Account {
    private init(_ user: passwd) { self.init(name: String(cString: user.pw_name), number: user.pw_uid) }

    private init(_ group: Glibc.group) {
        self.init(name: String(cString: group.gr_name), number: group.gr_gid, members: strings(in: group.gr_mem))
    }
}
