import Glibc
import PinfixLinux
import PinfixText

/// Checks whether this process could start a hook. It never runs one, since a hook may sound a siren or send a message.
struct HookCheck {
    /// The folders in which a name without a slash is looked up. Without PATH, posix_spawnp(3) uses this default.
    var searchPath: String = Environment["PATH"] ?? "/bin:/usr/bin"

    /// `name` is the first word of an `on-event` setting.
    func finding(for name: String) -> Finding {
        guard let path = locate(name) else {
            return Finding(
                .hook, .failed(.missingInput), "The hook \(name.cited) is in no folder of PATH (\(searchPath)).",
                remedy: "Give its whole path in 'on-event'.")
        }
        let failure = failure(toStart: path, as: .hook) ?? interpreterFailure(of: path)
        return failure ?? Finding(.hook, .passed, "\(path) can run.").about(path)
    }

    private enum Role {
        case hook
        case interpreter(ofHook: String)

        /// Names the program at the start of a sentence.
        func title(of path: String) -> String {
            switch self {
            case .hook: "The hook \(path)"
            case .interpreter(let hook): "The interpreter \(path), which the hook \(hook) needs,"
            }
        }

        var remedyIfMissing: String {
            switch self {
            case .hook: "Give the whole path of a program in 'on-event'."
            case .interpreter: "Install the interpreter, or correct the hook's first line."
            }
        }
    }

    /// Finds a program as posix_spawnp(3) and env(1) do: they take the first match that may be executed.
    private func locate(_ name: String) -> String? {
        if name.contains("/") { return name }
        let matches = searchPath.split(separator: ":" as Character).map { "\($0)/\(name)" }.filter(Files.exists)
        return matches.first { accessError($0, mode: X_OK) == nil } ?? matches.first
    }

    private func failure(toStart path: String, as role: Role) -> Finding? {
        let title = role.title(of: path)
        if let error = accessError(path, mode: F_OK) {
            let finding =
                if error.isPermission {
                    Finding(
                        .hook, .failed(.permission), "\(title) is in a folder that may not be entered.",
                        remedy: "Install it in /usr/local/bin, and use that path.")
                } else {
                    Finding(.hook, .failed(.missingInput), "\(title) does not exist.", remedy: role.remedyIfMissing)
                }
            return finding.about(path, denial: Denial(error, at: path))
        }
        guard (try? Files.status(path))?.kind == .regular else {
            return Finding(.hook, .failed(.settings), "\(title) is not a program file.", remedy: role.remedyIfMissing)
        }
        guard accessError(path, mode: R_OK | X_OK) != nil else { return nil }
        if Self.isMountedNoExec(path) {
            let finding = Finding(
                .hook, .failed(.permission), "\(title) is on a file system that is mounted with noexec.",
                remedy: "Install it in /usr/local/bin, and use that path.",
                run: ["sudo install -m 755 \(path.shellWord) /usr/local/bin/"])
            return finding.about(path, denial: Denial(.noExec))
        }
        let finding = Finding(
            .hook, .failed(.permission), "\(title) lacks read or execute permission.",
            remedy: "Make it readable and executable.", run: ["sudo chmod a+rx \(path.shellWord)"])
        return finding.about(path, denial: Denial(.forbidden))
    }

    /// A hook is started without a shell, so a script must name an interpreter that can be started too.
    private func interpreterFailure(of hook: String) -> Finding? {
        let role = Role.interpreter(ofHook: hook)
        let format: ProgramFormat
        do {
            format = try ProgramFormat(ofFile: hook)
        } catch {
            return Finding(.hook, error)
        }
        switch format {
        case .binary:
            return nil
        case .unknown:
            return Finding(
                .hook, .failed(.badData), "The first line of the hook \(hook) names no interpreter.",
                remedy: "Begin it with a line such as #!/bin/sh, and save it with LF line ends and no byte order mark.")
        case .script(let interpreter):
            return failure(toStart: interpreter, as: role) ?? nodeFailure(interpreter, hook: hook)
        case .scriptThroughEnv(let env, let name):
            if let failure = failure(toStart: env, as: role) { return failure }
            guard let interpreter = locate(name) else {
                return Finding(
                    .hook, .failed(.missingInput), "\(role.title(of: name.cited)) is in no folder of PATH.",
                    remedy: role.remedyIfMissing)
            }
            return failure(toStart: interpreter, as: role) ?? nodeFailure(interpreter, hook: hook)
        }
    }

    /// Node compiles JavaScript into memory that is both writable and executable. systemd's MemoryDenyWriteExecute=
    /// forbids such memory to the service, and so to its hooks.
    private func nodeFailure(_ interpreter: String, hook: String) -> Finding? {
        guard ["node", "nodejs"].contains(Files.name(of: interpreter)), !Self.mayMapWritableCode else { return nil }
        return Finding(
            .hook, .failed(.permission), "Node, which the hook \(hook) needs, cannot run in the service's sandbox.",
            remedy: "Set MemoryDenyWriteExecute=no under [Service], and restart the service.",
            run: ["sudo systemctl edit pinfix", "sudo systemctl restart pinfix"])
    }

    private static var mayMapWritableCode: Bool {
        let size = Int(getpagesize())
        let page = mmap(nil, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
        guard page != MAP_FAILED else { return !Errno.last.isPermission }
        munmap(page, size)
        return true
    }

    private static func isMountedNoExec(_ path: String) -> Bool {
        // This is ST_NOEXEC, which glibc declares only with _GNU_SOURCE.
        let noExecFlag: UInt = 8
        var disk = statvfs()
        return statvfs(path, &disk) == 0 && disk.f_flag & noExecFlag != 0
    }
}
