import Glibc
import PinfixChecks
import PinfixLinux
import PinfixText

/// The group and mode of a port, from which doctor explains why someone may not open it.
struct Rights {
    /// A user, with the groups that their processes have now. A login keeps the groups that it started with.
    struct Login {
        var user: String
        var groups: [gid_t]

        /// Whoever runs doctor.
        static var current: Login {
            var groups = [gid_t](repeating: 0, count: max(Int(getgroups(0, nil)), 0))
            getgroups(CInt(groups.count), &groups)
            let user = Account.user(number: geteuid())?.name ?? String(geteuid())
            return Login(user: user, groups: groups + [getegid()])
        }
    }

    var port: String
    var permissions: mode_t
    var group: Account?

    private var groupName: String { group?.name ?? "root" }

    func refusal(of login: Login) -> Finding {
        let user = login.user
        let problem = "\(user) may not open \(port)"
        if let finding = faultOfPort(problem) { return finding }
        if let group, login.groups.contains(group.number) {
            return Finding(
                .rights, .failed(.permission), "\(problem), though a member of \(groupName).",
                remedy: "Check the rights of the folders above the port.")
        }
        if group?.members.contains(user) == true {
            return Finding(
                .rights, .failed(.permission),
                "\(problem): this login began before \(user) joined the group \(groupName).",
                remedy: "Log out and in again.")
        }
        return Finding(
            .rights, .failed(.permission), "\(problem): that needs the group \(groupName).",
            remedy: "Join the group, then log out and in again.",
            run: ["sudo usermod -aG \(groupName.shellWord) \(user.shellWord)"])
    }

    /// For a port that the running service reports it may not open.
    var refusalOfService: Finding {
        let problem = "The service may not open \(port)"
        if let finding = faultOfPort(problem) { return finding }
        return Finding(
            .rights, .failed(.permission),
            "\(problem), although the group \(groupName) may. The service's user or sandbox is the cause.",
            remedy: "Check that the service's unit gives it that group, and that DeviceAllow= covers this port.",
            run: ["systemctl cat pinfix"])
    }

    /// The finding for a port whose group or mode shuts every ordinary user out. `problem` starts its message.
    private func faultOfPort(_ problem: String) -> Finding? {
        // Pseudo-terminals always belong to the group tty. A serial port does so only while a login console uses it.
        let isPseudoTerminal = Files.resolved(port)?.hasPrefix("/dev/pts/") == true
        if groupName == "tty", !isPseudoTerminal {
            return Finding(
                .rights, .failed(.permission),
                "\(problem): it belongs to the group tty, as a login console's port does.",
                remedy: "Take the console off the port.", run: ["sudo pinfix setup", "sudo reboot"])
        }
        guard permissions & S_IRGRP == 0 || groupName == "root" || groupName == "tty" else { return nil }
        return Finding(
            .rights, .failed(.permission),
            "\(problem): its group is \(groupName) and its mode \(String(permissions, radix: 8)).",
            remedy: "Give it to the group dialout. A udev rule with GROUP=\"dialout\", MODE=\"0660\" makes that last.",
            run: ["sudo chgrp dialout \(port.shellWord)", "sudo chmod 660 \(port.shellWord)"])
    }
}

extension Rights {
    init(port: String) {
        let status = try? Files.status(port)
        let group = status.flatMap { Account.group(number: $0.group) }
        self.init(port: port, permissions: status?.permissions ?? 0, group: group)
    }

    /// Root may open any port. So when doctor runs under sudo, this warns if the user behind sudo could not.
    var warningForSudoUser: Finding? {
        guard geteuid() == 0, let user = Environment["SUDO_USER"], user != "root" else { return nil }
        let isOwner = Account.user(named: user)?.number == (try? Files.status(port))?.owner
        let isMember = group?.members.contains(user) == true
        let isOpenToAll = permissions & S_IROTH != 0
        if isOwner || isMember || isOpenToAll { return nil }
        return refusal(of: Login(user: user, groups: [])).asWarning
    }
}
