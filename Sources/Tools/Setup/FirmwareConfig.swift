import PinfixBoards
import PinfixText

/// A Raspberry Pi's config.txt, read as the firmware would read it on one board.
struct FirmwareConfig {
    enum Reach { case never, maybe, always }

    struct Assignment {
        /// `enable_uart`, or `dtparam=uart0`.
        var key: String
        var value: String
        var reach: Reach = .always
        /// Its place in the main file, if it has a line there to itself.
        var line: Int?

        /// Only a `dtparam` takes words such as on and yes.
        func agrees(_ other: String?) -> Bool {
            other == value || key.hasPrefix("dtparam=") && value.yesOrNo != nil && other?.yesOrNo == value.yesOrNo
        }
    }

    private static let opening: String = "# Added by pinfix setup. 'pinfix setup --undo' takes it out."
    private static let closing: String = "# End of pinfix setup."
    private static let silencer: [UInt8] = Array("#pinfix-setup# ".utf8)
    private static let includeLimit: Int = 64

    private let lines: [[UInt8]]
    /// The digit that its filters share: 4 for `[pi4]`, `[pi400]` and `[cm4]`.
    private let generation: Character?
    private var assignments: [Assignment] = []
    /// Filters of different kinds add up, while one model's replaces another's.
    private var filters: (model: String?, other: String?)
    private var includeCount: Int = 0

    init(_ bytes: [UInt8], board: Board?, included: (String) -> [UInt8]?) {
        lines = bytes.savedLines
        let model = board?.compatible.first?.drop { $0 != "," }.dropFirst()
        generation = model?.hasPrefix("model-zero") == true ? "0" : model?.first.flatMap { $0.isNumber ? $0 : nil }
        read(bytes.textLines, isMain: true, included: included)
    }

    /// Every value that `key` may end up with. Nil stands for the firmware's default.
    func values(of key: String) -> [String?] {
        assignments.filter { $0.key == key }.reduce([nil]) { $1.reach == .always ? [$1.value] : $0 + [$1.value] }
    }

    func mayBeOn(_ key: String) -> Bool { values(of: key).contains { $0?.yesOrNo == true } }

    /// Those of `wanted` that are not sure to be in force.
    func missing(_ wanted: [String]) -> [String] {
        wanted.filter { line in
            !Self.assignments(in: line).allSatisfy { wish in values(of: wish.key).allSatisfy(wish.agrees) }
        }
    }

    /// The file with the `wanted` lines in force: added at the end, with those that contradict them commented out.
    func adding(_ wanted: [String]) -> [UInt8] {
        let additions = missing(wanted)
        var lines = lines
        guard !additions.isEmpty else { return Array(lines.joined()) }
        let wishes = additions.flatMap(Self.assignments)
        for found in assignments where found.reach == .always {
            guard let index = found.line, wishes.contains(where: { $0.key == found.key && !$0.agrees(found.value) })
            else { continue }
            lines[index].insert(contentsOf: Self.silencer, at: lines[index].textStart)
        }
        let bytes = Array(lines.joined())
        var block = [nil, 0x0A, 0x0D].contains(bytes.last) ? [Self.opening] : ["", Self.opening]
        if filters.model != nil || filters.other != nil { block.append("[all]") }
        block += additions + [Self.closing, ""]
        return bytes + block.joined(separator: bytes.contains(0x0D) ? "\r\n" : "\n").utf8
    }

    /// `current` without what setup put into `written`, and with every later edit.
    static func reverting(_ current: [UInt8], original: [UInt8], written: [UInt8]) -> [UInt8] {
        let added = written.textLines.lacking(original.textLines)
        var kept: [[UInt8]] = []
        var isInBlock = false
        var isFollowed = false
        // Backwards, because an [all] must stay if settings that were added since rely on it.
        for var line in current.savedLines.reversed() {
            let text = line.lineText
            if text == opening || text == closing {
                isInBlock = text == closing
                continue
            }
            if isInBlock, added.contains(text), !(text == "[all]" && isFollowed) { continue }
            let start = line.textStart
            if line[start...].starts(with: silencer) { line.removeSubrange(start..<start + silencer.count) }
            if !text.isEmpty, !text.hasPrefix("#") { isFollowed = text != "[all]" }
            kept.append(line)
        }
        return Array(kept.reversed().joined())
    }

    private var reach: Reach {
        if filters.other == "none" { return .never }
        guard let model = filters.model else { return filters.other == nil ? .always : .maybe }
        guard let generation else { return .maybe }
        guard model.dropFirst(2).first == generation else { return .never }
        return model == "pi" + String(generation) && filters.other == nil ? .always : .maybe
    }

    private mutating func read(_ lines: [String], isMain: Bool, included: (String) -> [UInt8]?) {
        for (index, text) in lines.enumerated() {
            if text.hasPrefix("[") {
                enter(text.dropFirst().prefix { $0 != "]" }.trimmed.asciiLowercased)
            } else if reach == .never {
                continue
            } else if text.words.first == "include" {
                includeCount += 1
                guard includeCount <= Self.includeLimit, let bytes = included(text.dropFirst(7).trimmed) else {
                    continue
                }
                read(bytes.textLines, isMain: false, included: included)
            } else {
                let found = Self.assignments(in: text)
                let place = isMain && found.count == 1 ? index : nil
                assignments += found.map { Assignment(key: $0.key, value: $0.value, reach: reach, line: place) }
            }
        }
    }

    private mutating func enter(_ filter: String) {
        if filter == "all" {
            filters = (nil, nil)
        } else if filter.hasPrefix("pi") || filter.hasPrefix("cm") {
            filters.model = filter
        } else if filters.other != "none" {
            filters.other = filter
        }
    }

    private static func assignments(in line: String) -> [Assignment] {
        func divide(_ text: some StringProtocol) -> (key: String, value: String) {
            (text.prefix { $0 != "=" }.trimmed.asciiLowercased, text.drop { $0 != "=" }.dropFirst().trimmed)
        }
        let (key, value) = divide(line.prefix { $0 != "#" })
        // Overlays add up, so each is a key of its own.
        if key == "dtoverlay" { return [Assignment(key: "dtoverlay=" + value, value: "on")] }
        guard key == "dtparam" else { return key.isEmpty ? [] : [Assignment(key: key, value: value)] }
        return value.words.map { divide($0) }.map {
            Assignment(key: "dtparam=" + $0.key, value: $0.value.isEmpty ? "on" : $0.value)
        }
    }
}
