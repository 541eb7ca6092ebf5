import Glibc
import PinfixLinux
import PinfixText

/// A drop-in or a udev rule that setup writes whole, under a fixed name.
///
/// Setup keeps no record of what it wrote. It replaces or removes such a file only if the file begins with setup's
/// heading, and each further line has one of the forms that setup writes there. Any other file has been edited.
struct SetupFile {
    /// Stands in a form for the part that depends on the settings, such as a path.
    static let anyValue: String = "*"

    private static let heading: String =
        "# Written by pinfix setup, from its settings. Put your own lines in another file."

    let path: String
    /// Every kind of line that setup writes in this file. A form that an earlier release wrote must stay listed.
    let forms: [String]

    static func dropInPath(of unit: String) -> String { "\(Unit.folder)/\(unit).d/50-pinfix-setup.conf" }

    static func contents(_ lines: [String]) -> [UInt8] { ([heading] + lines).flatMap { ($0 + "\n").utf8 } }

    func isUnedited(_ bytes: [UInt8]) -> Bool {
        let lines = bytes.textLines
        guard lines.first == Self.heading else { return false }
        return lines.dropFirst().allSatisfy { line in forms.contains { Self.line(line, hasForm: $0) } }
    }

    private static func line(_ line: String, hasForm form: String) -> Bool {
        guard form.contains(Character(anyValue)) else { return line == form }
        // One wildcard must not match several quoted values, of which the user has added some.
        return fnmatch(form, line, FNM_NOESCAPE) == 0 && quoteCount(in: line) == quoteCount(in: form)
    }

    /// Counts the double quotes that no backslash escapes.
    private static func quoteCount(in line: String) -> Int {
        var count = 0
        var scalars = line.unicodeScalars.makeIterator()
        while let scalar = scalars.next() {
            if scalar == "\\" { _ = scalars.next() }
            if scalar == "\"" { count += 1 }
        }
        return count
    }
}

extension Plan {
    /// Plans for `file` to hold these lines. With no lines, it plans to remove the file.
    mutating func put(_ lines: [String], in file: SetupFile) throws(Failure) {
        guard !lines.isEmpty else { return try remove(file) }
        let wanted = SetupFile.contents(lines)
        let current = try tree.read(file.path)
        guard current != wanted else { return }
        if let current, !file.isUnedited(current) {
            throw Failure(
                .badData, "\(tree[file.path].printable) holds lines that pinfix setup did not write.",
                remedy: "Give it another name, then run pinfix setup again.")
        }
        describe(current == nil ? "Add" : "Change", file.path, from: current ?? [], to: wanted)
        steps += [Step(.makeFolder, Files.folder(of: file.path)), Step(.write(wanted), file.path)]
    }

    /// Plans to remove `file`, unless the user has edited it.
    mutating func remove(_ file: SetupFile) throws(Failure) {
        guard let current = try tree.read(file.path) else { return }
        guard file.isUnedited(current) else {
            notes.append(
                "\(tree[file.path].printable) holds lines that pinfix setup did not write, so it stays. "
                    + "Remove it if you do not need them.")
            return
        }
        remove(file.path, holding: current)
        // A unit's drop-in folder goes with its last file. The folders of udev and chrony belong to their packages.
        if file.path.isPath(within: Unit.folder) {
            steps.append(Step(.removeFolderIfEmpty, Files.folder(of: file.path)))
        }
    }
}
