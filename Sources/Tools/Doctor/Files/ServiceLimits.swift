import Glibc
import PinfixChecks
import PinfixLinux
import PinfixSettings
import PinfixSetup
import PinfixText

/// Compares what the service reports about a file with what doctor sees there. Where the two differ, the service's
/// sandbox or user is the cause, and the finding is reworded to say so.
struct ServiceLimits {
    /// The programs that `on-event` names. A `hook` finding about any other path is about an interpreter.
    let hooks: [String]

    func explain(_ finding: Finding) -> Finding {
        guard let path = finding.path else { return finding }
        let explained: Finding? =
            switch finding.check {
            case .journal: journal(finding, at: path)
            case .index: finding.denial.flatMap { index($0, at: path) }
            case .hook: finding.denial.flatMap { hook($0, at: path) }
            default: nil
            }
        guard var explained else { return finding }
        explained.path = path
        explained.denial = finding.denial
        return explained
    }

    private func journal(_ finding: Finding, at path: String) -> Finding? {
        func outsideSandbox(_ message: String) -> Finding {
            Finding(
                .journal, .failed(.permission), message, remedy: "Have setup prepare that folder for the service.",
                run: Service.openSandboxCommands)
        }
        let folder = Folder.holding(path)
        guard let denial = finding.denial else {
            // With PrivateTmp=, for example, the service's writes succeed in a folder that nobody else sees.
            guard let servicesFolder = finding.folderIdentity, isOtherFolder(folder, than: servicesFolder) else {
                return nil
            }
            return outsideSandbox("The service's sandbox gives it a private \(folder), so you cannot see its \(path).")
        }
        switch denial.reason {
        case .closedFolder:
            return outsideSandbox(hiddenMessage(denial, path: path))
        case .readOnly where !Folder.isReadOnly(Folder.nearest(above: path)):
            return outsideSandbox("The service's sandbox does not let it write \(path).")
        case .forbiddenFolder where Files.isMissing(folder):
            return outsideSandbox("\(title(of: denial.user)) may not create \(folder).")
        case .forbiddenFolder:
            return Finding(
                .journal, .failed(.permission), "\(title(of: denial.user)) may not create files in \(folder).",
                remedy:
                    "Let the group \(Sandbox.group) write there, or choose a new folder and run 'sudo pinfix setup'.",
                run: ["sudo chgrp \(Sandbox.group) \(folder.shellWord)", "sudo chmod g+rwx \(folder.shellWord)"])
        case .forbidden:
            let owner = name(of: denial.user).shellWord + ":" + Sandbox.group
            return Finding(
                .journal, .failed(.permission), "\(title(of: denial.user)) may not write \(path).",
                remedy: "Give the file to that user.",
                run: ["sudo chown \(owner) \(path.shellWord)", "sudo chmod 660 \(path.shellWord)"])
        case .missing, .readOnly, .noExec:
            return nil
        }
    }

    private func index(_ denial: Denial, at path: String) -> Finding? {
        guard let kind = try? Files.status(path).kind else { return nil }
        let word = path.shellWord
        if denial.reason == .forbidden {
            return Finding(
                .index, .failed(.permission), "\(title(of: denial.user)) may not read \(path).",
                remedy: "Make it readable for everyone.", run: ["sudo chmod a+rX \(word)"])
        }
        let files = kind == .directory ? word + "/*.pinfix" : word
        return Finding(
            .index, .failed(.permission), hiddenMessage(denial, path: path),
            remedy: "Copy the index to \(Settings.defaultIndex), and remove this path from the 'index' setting.",
            run: ["sudo install -m 644 \(files) \(Settings.defaultIndex)"])
    }

    private func hook(_ denial: Denial, at path: String) -> Finding? {
        // If doctor cannot run the program either, the service's own message already names the cause.
        guard access(path, X_OK) == 0 else { return nil }
        let message: String
        switch denial.reason {
        case .forbidden:
            return Finding(
                .hook, .failed(.permission), "\(title(of: denial.user)) may not read and execute \(path).",
                remedy: "Make it readable and executable for everyone.", run: ["sudo chmod a+rx \(path.shellWord)"])
        case .noExec:
            message = "The service's sandbox does not let it run \(path)."
        case .missing, .closedFolder, .forbiddenFolder, .readOnly:
            message = hiddenMessage(denial, path: path)
        }
        guard hooks.contains(path) else {
            return Finding(
                .hook, .failed(.permission), message,
                remedy: "Keep each hook and its interpreter in a system folder such as /usr/local/bin.")
        }
        return Finding(
            .hook, .failed(.permission), message,
            remedy: "Install the hook in /usr/local/bin, and give that path in 'on-event'.",
            run: ["sudo install -m 755 \(path.shellWord) /usr/local/bin/"])
    }

    /// A sandbox hides a folder by mounting an empty or a closed one over it. The service cannot tell a closed one
    /// from a real folder that its user may not enter.
    private func hiddenMessage(_ denial: Denial, path: String) -> String {
        guard denial.reason == .closedFolder else { return "The service's sandbox hides \(path)." }
        return
            "The service's sandbox hides \(path), or its user \(name(of: denial.user)) may not enter a folder above it."
    }

    /// Returns false if doctor may not look at the folder, since nothing is known then.
    private func isOtherFolder(_ folder: String, than identity: String) -> Bool {
        guard let own = Folder.identity(of: folder) else { return Files.isMissing(folder) }
        return own != identity
    }

    private func title(of user: uid_t) -> String { "The service's user \(name(of: user))" }

    private func name(of user: uid_t) -> String { Account.user(number: user)?.name ?? String(user) }
}
