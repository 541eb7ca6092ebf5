import Glibc
import PinfixLinux
import PinfixLocation
import PinfixSettings
import PinfixSetup
import PinfixText

/// Whether each hook would start. It runs none, since a hook may sound a siren or send a message.
struct HookCheck {
    /// What systemd gives a service.
    private static let unitPath: String = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    private static let hiddenFolders: [String] = ["/home", "/root", "/run/user", "/tmp", "/var/tmp"]

    static let unheardAlarm: String = "No hook gets 'alarm', so only the LED would tell of one."
    static let alarmRemedy: String = "Set 'on-event', and have 'hook-events' include alarm."

    let tree: Tree
    /// Whether they must suit the installed service's user and sandbox.
    let isForUnit: Bool

    func findings(for settings: Settings) -> [Finding] {
        let isUnheard = settings.locator.hasWatchedRegion && !settings.hooks.hearAlarms
        return findings(for: settings.hooks)
            + (isUnheard ? [Finding(.hook, .warning, Self.unheardAlarm, remedy: Self.alarmRemedy)] : [])
    }

    private func findings(for hooks: HookSettings) -> [Finding] {
        hooks.commands.compactMap { $0.first }.map { name in
            guard let path = locate(name) else {
                let message = "The hook \(name.cited) does not exist."
                return Finding(.hook, .failed(.missingInput), message, remedy: "Give its whole path in 'on-event'.")
            }
            return obstacle(to: path) ?? interpreterFault(of: path) ?? Finding(.hook, .passed, "\(path) can run.")
        }
    }

    private func locate(_ name: String) -> String? {
        // The service starts in the root folder.
        if name.contains("/") { return [isForUnit && !name.hasPrefix("/") ? "/" + name : name].first(where: mayExist) }
        let folders = (isForUnit ? Self.unitPath : Environment["PATH"] ?? Self.unitPath).split(separator: ":")
        return folders.map { "\($0)/\(name)" }.first(where: Files.exists)
    }

    /// A folder that is closed to whoever runs doctor may hold anything.
    private func mayExist(_ path: String) -> Bool { Files.exists(path) || Errno.last.isPermission }

    private func obstacle(to path: String) -> Finding? {
        let real = Files.resolved(path) ?? path
        let install = ["sudo install -m 755 \(real.shellWord) /usr/local/bin/"]
        let move = "Install it where the service can, and change 'on-event'."
        if isForUnit, [path, real].contains(where: isHidden) {
            return Finding(
                .hook, .failed(.permission), "The service's sandbox hides \(path).", remedy: move, run: install)
        }
        guard let status = try? Files.status(real) else {
            return Finding(.hook, .warning, "You may not look at \(path).", remedy: "Run doctor with sudo.")
        }
        guard status.kind == .regular else {
            return Finding(.hook, .failed(.settings), "\(path) is no program.", remedy: "Correct 'on-event'.")
        }
        guard isForUnit ? tree.serviceHas(0o5, to: status) : access(real, X_OK) == 0 else {
            let mend = ["sudo chmod a+rx \(real.shellWord)"]
            return Finding(.hook, .failed(.permission), "\(path) may not be run.", remedy: "Allow that.", run: mend)
        }
        let folders = sequence(first: Files.folder(of: real)) { $0 == "/" ? nil : Files.folder(of: $0) }
        let isShutOut = folders.contains { (try? Files.status($0)).map { !tree.serviceHas(0o1, to: $0) } ?? false }
        let mount = Mount.all(in: "/proc/self/mounts").last { real.isPath(within: $0.folder) }
        guard isForUnit, isShutOut || mount?.options.contains("noexec") == true else { return nil }
        return Finding(
            .hook, .failed(.permission), "The service cannot run \(path) from there.", remedy: move, run: install)
    }

    /// A drop-in of the user's own that changes what the service sees is trusted.
    private func isHidden(_ path: String) -> Bool {
        let keys = ["ProtectHome", "PrivateTmp", "BindPaths", "BindReadOnlyPaths"]
        let isOpened = tree.linesBeside(Sandbox.dropInPath).contains { keys.contains(where: $0.hasPrefix) }
        return Self.hiddenFolders.contains(where: path.isPath) && !isOpened
    }

    /// No shell reads a hook, so a script needs a first line that the kernel understands.
    private func interpreterFault(of path: String) -> Finding? {
        var start = [UInt8](repeating: 0, count: 256)
        guard case .bytes(let count)? = try? Descriptor(path: path).read(into: &start),
            !start.starts(with: "\u{7F}ELF".utf8)
        else { return nil }
        let line = start[..<count].prefix { $0 != 0x0A }
        guard line.starts(with: "#!".utf8), line.last != 0x0D else {
            let remedy = "Begin it with a line such as #!/bin/sh, and save it with LF line ends and no byte order mark."
            return Finding(.hook, .failed(.badData), "The first line of \(path) names no interpreter.", remedy: remedy)
        }
        let words = String(decoding: line.dropFirst(2), as: UTF8.self).words
        let name =
            (words.first?.hasSuffix("/env") == true ? words.dropFirst().first { !$0.hasPrefix("-") } : words.first)
            ?? ""
        guard let interpreter = name.isEmpty ? nil : locate(name) else {
            return Finding(
                .hook, .failed(.missingInput), "\(path) needs \(name.cited), which is missing.", remedy: "Install it.")
        }
        if isForUnit, Files.name(of: name) == "node", !Sandbox.allows(["MemoryDenyWriteExecute=no"], in: tree) {
            let remedy = "Set MemoryDenyWriteExecute=no under [Service]."
            let message = "Node, which \(path) needs, cannot run in the service's sandbox."
            return Finding(.hook, .failed(.permission), message, remedy: remedy, run: ["sudo systemctl edit pinfix"])
        }
        return obstacle(to: interpreter)
    }
}
