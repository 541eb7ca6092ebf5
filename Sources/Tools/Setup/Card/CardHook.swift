import PinfixLinux
import PinfixSettings
import PinfixText
import PinfixTextFile

/// The program of an `on-event` setting on the card.
struct CardHook {
    /// The service's PATH on the card.
    private static let folders: [String] = ["/usr/bin", shippedFolder, CardPaths.drive]
    private static let shippedFolder: String = "/usr/share/pinfix/hooks"

    let path: String
    /// For a script on the card's drive, its text as a shell needs it. A PC may have saved it with CRLF or a byte order
    /// mark, with which it would not start.
    private(set) var script: [UInt8]?

    init(_ command: [String], in tree: Tree) throws(Failure) {
        let name = command.first ?? ""
        let candidates = name.contains("/") ? [CardLimits.absolute(name)] : Self.folders.map { "\($0)/\(name)" }
        guard let found = candidates.first(where: { (try? Files.status(tree[$0]))?.kind == .regular }) else {
            throw Failure(
                .settings, "There is no hook \(name.cited) on the card.", remedy: "Copy it there, or correct the name.")
        }
        path = found
        if path == Self.shippedFolder + "/owntracks" { try Self.checkOwnTracks(command, in: tree) }
        guard path.isPath(within: CardPaths.drive) else { return }
        guard try File(reading: tree[path]).bytes(in: 0..<4) != Array("\u{7F}ELF".utf8) else { return }
        guard path.printable == path, !path.contains(where: { ":\"\\".contains($0) }) else {
            throw Failure(.settings, "The hook \(name.cited) has an odd character in its name.", remedy: "Rename it.")
        }
        let lines = EditableText(try tree.read(path) ?? []).lines
        let firstLine = lines.first?.text ?? ""
        let words = firstLine.dropFirst(2).words
        let interpreter = words.first == "/usr/bin/env" ? "/usr/bin/" + (words.last ?? "") : words.first ?? ""
        guard firstLine.hasPrefix("#!"), interpreter.hasPrefix("/"), tree.has(interpreter) else {
            throw Failure(
                .settings, "The hook \(name.cited) is no script that the box can run.",
                remedy: "Write it for the shell, with #!/bin/sh or #!/bin/bash as its first line.")
        }
        script = lines.flatMap { $0.bytes + [UInt8(ascii: "\n")] }
    }

    /// The hook's own message would name a link in /etc, which a PC cannot see.
    private static func checkOwnTracks(_ command: [String], in tree: Tree) throws(Failure) {
        let flags = command.filter { $0.hasPrefix("-") }.joined()
        let name = flags.contains("H") ? "curlrc" : "mosquitto_pub"
        guard !flags.contains("c"), !tree.has("\(CardPaths.drive)/\(name)") else { return }
        throw Failure(
            .settings, "The owntracks hook needs a file '\(name)' on the card that names the server.",
            remedy: "Make one as the manual shows, with no .txt at the end of its name.")
    }
}
