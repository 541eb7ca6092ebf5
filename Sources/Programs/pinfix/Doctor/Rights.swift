import Glibc
import PinfixLinux
import PinfixSetup
import PinfixText

/// Who may open a port, and why not.
struct Rights {
    var port: String
    var permissions: mode_t
    var group: Account?
    var user: String
    /// Whether this login has the port's group, which one that began before the user joined it has not.
    var isInGroupNow: Bool

    var refusal: Finding {
        let problem = "\(user) may not open \(port)"
        let name = group?.name ?? "root"
        let result: Finding.Result = .failed(.permission)
        if name == "tty", Files.resolved(port)?.hasPrefix("/dev/pts/") != true {
            return Finding(
                .rights, result, "\(problem): it belongs to the group tty, as a login console's port does.",
                remedy: "Take the console off the port.", run: ["sudo pinfix setup", "sudo reboot"])
        }
        guard permissions & 0o040 != 0, name != "root", name != "tty" else {
            let word = port.shellWord
            return Finding(
                .rights, result, "\(problem): its group is \(name) and its mode \(String(permissions, radix: 8)).",
                remedy:
                    "Give it to the group dialout. A udev rule with GROUP=\"dialout\", MODE=\"0660\" makes that last.",
                run: ["sudo chgrp dialout \(word)", "sudo chmod 660 \(word)"])
        }
        guard !isInGroupNow else {
            return Finding(
                .rights, result, "\(problem), though a member of \(name).",
                remedy: "Check the rights of the folders above it, and for the service DeviceAllow= in its unit.",
                run: ["systemctl cat pinfix"])
        }
        guard group?.members.contains(user) != true else {
            return Finding(
                .rights, result, "\(problem): this login began before \(user) joined the group \(name).",
                remedy: "Log out and in again.")
        }
        return Finding(
            .rights, result, "\(problem): that needs the group \(name).",
            remedy: "Join the group, then log out and in again.",
            run: ["sudo usermod -aG \(name.shellWord) \(user.shellWord)"])
    }
}

extension Rights {
    /// For whoever runs doctor.
    init(port: String) {
        var groups = [gid_t](repeating: 0, count: 1024)
        let count = max(Int(getgroups(CInt(groups.count), &groups)), 0)
        let name = Account.user(number: geteuid())?.name ?? String(geteuid())
        self.init(port: port, user: name) { groups[..<count].contains($0.number) || $0.number == getegid() }
    }

    /// For the installed service.
    init(ofServiceTo port: String) { self.init(port: port, user: Sandbox.user) { $0.name == Sandbox.group } }

    private init(port: String, user: String, isMember: (Account) -> Bool) {
        let status = try? Files.status(port)
        let group = status.flatMap { Account.group(number: $0.group) }
        self.init(
            port: port, permissions: status?.permissions ?? 0, group: group, user: user,
            isInGroupNow: group.map(isMember) ?? false)
    }

    /// Root opens any port, so under sudo it is worth saying whether the user behind it could.
    static func ofSudoUser(to port: String) -> Finding? {
        guard geteuid() == 0, let user = Environment["SUDO_USER"], user != "root" else { return nil }
        let rights = Rights(port: port, user: user) { $0.members.contains(user) }
        let isOwner = Account.user(named: user)?.number == (try? Files.status(port))?.owner
        return isOwner || rights.isInGroupNow || rights.permissions & 0o004 != 0 ? nil : rights.refusal.asWarning
    }
}
