import PinfixLinux
import PinfixText

/// The files that turn the live page on: its password, and the drop-in that shows its unit a journal in a hidden folder.
package enum WebFiles {
    package static let passwordPath: String = "/etc/pinfix/web-password"
    static let dropIn: SetupFile = SetupFile(
        path: SetupFile.dropInPath(of: Unit.webService.name),
        forms: Sandbox.serviceSection(Sandbox.lines(showingForReading: SetupFile.anyValue)))

    /// Nothing here looks like anything else here, and all of it is on a phone's first two keyboards.
    private static let passwordAlphabet: [Character] = Array("abcdefghjkmnpqrstuvwxyz23456789")

    /// Four groups of four, which is 79 bits. Swift's default generator is the kernel's.
    static func newPassword() -> String {
        let groups = (0..<4).map { _ in String((0..<4).compactMap { _ in passwordAlphabet.randomElement() }) }
        return groups.joined(separator: "-")
    }

    /// The port that the socket unit, or the last drop-in that changes it, listens on. Nil if that is no plain port.
    package static func port(in tree: Tree) -> UInt16? {
        let unit = Unit.webSocket
        let dropInFolder = "\(Unit.folder)/\(unit.name).d"
        let dropIns = ((try? Files.names(in: tree[dropInFolder])) ?? []).filter { $0.hasSuffix(".conf") }
        let paths = [unit.path(in: tree)].compactMap { $0 } + dropIns.map { "\(dropInFolder)/\($0)" }
        let key = "ListenStream="
        let line = paths.flatMap(tree.lines).last { $0.hasPrefix(key) }
        return line.flatMap { UInt16(String($0.dropFirst(key.count)).trimmed) }
    }

    /// What to type into a phone. The board's IP addresses are known only on the board itself.
    package static func addresses(in tree: Tree) -> [String] {
        guard let port = port(in: tree) else { return [] }
        let name = tree.lines(of: "/etc/hostname").first?.trimmed ?? ""
        var hosts = name.isEmpty ? [] : [name.printable + ".local"]
        if tree.isRunningSystem { hosts += SocketAddress.ownIPv4Addresses }
        return (hosts.isEmpty ? ["BOARD"] : hosts).map { "http://\($0):\(String(port))/" }
    }
}

extension Plan {
    /// Plans to turn the page on if that was asked for. While it is on, its unit may read the service's folders.
    mutating func prepareWeb(_ sharing: Sharing, sandbox: Sandbox) throws(Failure) {
        let isOn = sharing.web || Unit.webSocket.isWanted(in: tree)
        if sharing.web, Unit.webSocket.path(in: tree) == nil {
            throw Failure(
                .missingInput, "The page is not installed.",
                remedy: "Install the package pinfix-web, then run pinfix setup again.")
        }
        try put(Sandbox.serviceSection(isOn ? sandbox.readingLines : []), in: WebFiles.dropIn)
        guard sharing.web else { return }
        let newPassword = planPassword()
        if try enable(.webSocket) {
            notes.append("The page speaks plain HTTP, so use it only on a network that you trust.")
        }
        if !isEmpty { tellSystemd([["daemon-reload"], ["restart", Unit.webSocket.name]]) }
        closingAdvice.append("Open \(WebFiles.addresses(in: tree).alternatives), and sign in with the name pinfix.")
        // Output that goes anywhere but to a terminal may end up in a log.
        if let newPassword, Descriptor.standardOutput.isTerminal {
            closingAdvice.append("The password is \(newPassword)")
        }
        closingAdvice.append("To see the password: sudo cat \(tree[WebFiles.passwordPath].shellWord)")
    }

    /// Plans to close the page at once and to remove its password, if it was setup that turned it on.
    mutating func undoWeb() throws(Failure) {
        try remove(WebFiles.dropIn)
        guard Unit.webSocket.isMarked(in: tree) else { return }
        if Unit.webSocket.path(in: tree) != nil { tellSystemd([["stop", Unit.webSocket.name]]) }
        if tree.has(WebFiles.passwordPath) { remove(WebFiles.passwordPath) }
    }

    /// Returns the new password, or nil if there is one already.
    private mutating func planPassword() -> String? {
        let size = try? Files.status(tree[WebFiles.passwordPath]).size
        guard size ?? 0 == 0 else { return nil }
        let password = WebFiles.newPassword()
        describe("Put a random password in", WebFiles.passwordPath)
        steps.append(Step(.makeFolder, Files.folder(of: WebFiles.passwordPath)))
        steps.append(Step(.writeSecret(Array((password + "\n").utf8)), WebFiles.passwordPath))
        return password
    }

    /// Plans calls that act at once. They are left out for a mounted card, where the next boot does the same.
    private mutating func tellSystemd(_ calls: [[String]]) {
        guard tree.isRunningSystem else { return }
        for words in calls {
            summary.append("Run systemctl " + words.joined(separator: " "))
            steps.append(Step(.tellSystemd(words), Unit.folder))
        }
    }
}
