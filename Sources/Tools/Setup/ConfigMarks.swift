import PinfixText
import PinfixTextFile

/// The marks that set setup's changes to config.txt apart from everyone else's, so that undo can find them.
///
/// Setup adds its lines in a block between two comments, and switches off a line by putting a prefix before it.
enum ConfigMarks {
    private static let opening: String = "# Added by pinfix setup. 'pinfix setup --undo' takes it out."
    private static let closing: String = "# End of pinfix setup."
    static let commentPrefix: [UInt8] = Array("#pinfix-setup# ".utf8)
    /// The filter that ends all others, so that the lines after it count on every board.
    static let allBoards: String = "[all]"

    static func appendBlock(_ lines: [String], to text: inout EditableText) {
        let start = text.lines.count
        text.append([opening] + lines + [closing])
        // The firmware may not take a lone CR for a line end, and would then read the whole block as one comment.
        for index in text.lines.indices[start...] where text.lines[index].end == .carriageReturn {
            text.lines[index].end = .carriageReturnAndLineFeed
        }
    }

    /// The file without setup's marks and lines. A line in a block that is not one of `setupsLines` is the user's.
    static func removing(from bytes: [UInt8], setupsLines: [String]) -> [UInt8] {
        var text = EditableText(bytes)
        let blockIndices = indicesInBlocks(of: text)
        var kept: [EditableText.Line] = []
        for (index, var line) in text.lines.enumerated().reversed() {
            let content = line.text.trimmed
            if content == opening || content == closing { continue }
            if blockIndices.contains(index) {
                if setupsLines.contains(content) { continue }
                if content == allBoards, !reliesOnAllBoards(kept.reversed()) { continue }
            }
            if line.bytes.starts(with: commentPrefix) { line.bytes.removeFirst(commentPrefix.count) }
            kept.append(line)
        }
        guard kept.reversed() != text.lines else { return bytes }
        text.lines = kept.reversed()
        return text.bytes
    }

    /// The settings in setup's blocks that `removing` keeps.
    static func usersLines(in bytes: [UInt8], setupsLines: [String]) -> [String] {
        let text = EditableText(bytes)
        let lines = indicesInBlocks(of: text).sorted().map { text.lines[$0].text.trimmed }
        return lines.filter { !isComment($0) && $0 != allBoards && !setupsLines.contains($0) }
    }

    /// The indices of the lines that stand between an opening and a closing mark.
    private static func indicesInBlocks(of text: EditableText) -> Set<Int> {
        var indices: Set<Int> = []
        var blockStart: Int?
        for (index, line) in text.lines.enumerated() {
            let content = line.text.trimmed
            if content == opening { blockStart = index + 1 }
            if content == closing, let start = blockStart {
                indices.formUnion(start..<index)
                blockStart = nil
            }
        }
        return indices
    }

    /// Whether the lines after an `[all]` would fall under an earlier filter without it.
    private static func reliesOnAllBoards(_ laterLines: some Sequence<EditableText.Line>) -> Bool {
        let next = laterLines.lazy.map { $0.text.trimmed }.first { !isComment($0) }
        return next != nil && next != allBoards
    }

    private static func isComment(_ line: String) -> Bool { line.isEmpty || line.hasPrefix("#") }
}
