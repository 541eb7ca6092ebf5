import PinfixLinux
import PinfixText
import PinfixTextFile

/// A variable that holds a list of words, in another package's file in /etc/default.
///
/// Setup leaves the user's lines as they are, and overrules them with an assignment at the end of the file. Its comment
/// stands on the line above, because systemd would read a comment on the same line as a part of the value.
struct DefaultsVariable {
    private static let comment: String =
        "# pinfix setup added the next line, which overrules any above. After changing one, run pinfix setup again."

    let path: String
    let name: String

    /// The words of the variable's last assignment, or nil if the file has none.
    func words(in bytes: [UInt8]) -> [String]? { bytes.textLines.compactMap(words(inLine:)).last }

    /// The file without setup's two lines.
    func withoutSetup(_ bytes: [UInt8]) -> [UInt8] {
        var text = EditableText(bytes)
        guard let index = text.lines.firstIndex(where: { $0.text == Self.comment }) else { return bytes }
        text.lines.remove(at: index)
        if index < text.lines.count, words(inLine: text.lines[index].text) != nil { text.lines.remove(at: index) }
        return text.bytes
    }

    func ending(_ bytes: [UInt8], withWords words: [String]) -> [UInt8] {
        var text = EditableText(bytes)
        text.append([Self.comment, "\(name)=\"\(words.joined(separator: " "))\""])
        return text.bytes
    }

    private func words(inLine line: String) -> [String]? {
        var parts = line.split { $0 == " " || $0 == "\t" }.prefix { !$0.hasPrefix("#") }
        if parts.first == "export" { parts.removeFirst() }
        let assignment = parts.joined(separator: " ")
        guard assignment.hasPrefix(name + "=") else { return nil }
        let value = assignment.dropFirst(name.count + 1).filter { $0 != "\"" && $0 != "'" }
        return value.split { $0 == " " }.map { String($0) }
    }
}

extension Plan {
    /// Plans for the variable to have the words that `wanted` makes of the user's own. Those are nil if it is not set.
    mutating func set(_ variable: DefaultsVariable, to wanted: ([String]?) -> [String]) throws(Failure) {
        let current = try tree.read(variable.path)
        let usersFile = variable.withoutSetup(current ?? [])
        let usersWords = variable.words(in: usersFile)
        let words = wanted(usersWords)
        let changed = words == usersWords ? usersFile : variable.ending(usersFile, withWords: words)
        replace(variable.path, holding: current, with: changed)
    }

    mutating func restore(_ variable: DefaultsVariable) throws(Failure) {
        guard let current = try tree.read(variable.path) else { return }
        replace(variable.path, holding: current, with: variable.withoutSetup(current))
    }

    /// Plans to make, change or remove a file of another package. A file with no bytes counts as one that is missing.
    mutating func replace(_ path: String, holding current: [UInt8]?, with bytes: [UInt8]) {
        guard bytes != current ?? [] else { return }
        guard let current else {
            describe("Add", path, to: bytes)
            steps += [Step(.makeFolder, Files.folder(of: path)), Step(.write(bytes), path)]
            return
        }
        if bytes.isEmpty { return remove(path, holding: current) }
        describe("Change", path, from: current, to: bytes)
        edit(path, from: current, to: bytes)
    }
}
