import PinfixBoards
import PinfixText
import PinfixTextFile

/// A Raspberry Pi's config.txt, read as the firmware would read it on one board.
struct FirmwareConfig {
    /// Whether the firmware obeys a line. It is `maybe` under a filter that setup cannot judge, such as `[EDID=…]`.
    private enum Applies { case never, maybe, always }

    private struct Assignment {
        /// Such as `enable_uart` or `dtparam=uart0`.
        var key: String
        var value: String
        var applies: Applies = .always
        /// The index of its line in config.txt. Nil if it is in an included file, or shares its line with another.
        var lineIndex: Int?

        /// For a `dtparam`, words such as on, yes and 1 mean the same. Other values must be equal.
        func agrees(with other: String?) -> Bool {
            if other == value { return true }
            guard key.hasPrefix("dtparam="), let isOn = value.yesOrNo else { return false }
            return other?.yesOrNo == isOn
        }
    }

    /// Ends the reading of files that include each other.
    private static let mostIncludes: Int = 64

    private let saved: [UInt8]
    /// The digit in the model filters that may match this board: 4 for `[pi4]`, `[pi400]` and `[cm4]`.
    private let generation: Character?
    private var assignments: [Assignment] = []
    /// The filters in force. A model filter replaces the one before it, and adds to a filter of another kind.
    private var modelFilter: String?
    private var otherFilter: String?
    private var includeCount: Int = 0

    /// `included` returns the bytes of a file that an `include` line names.
    init(_ bytes: [UInt8], board: Board?, included: (String) -> [UInt8]?) {
        saved = bytes
        generation = board.flatMap(Self.generation)
        read(bytes.textLines, isMainFile: true, included: included)
    }

    /// Every value that `key` may end up with. Nil stands for the firmware's default.
    func possibleValues(of key: String) -> [String?] {
        var values: [String?] = [nil]
        for assignment in assignments where assignment.key == key {
            if assignment.applies == .always { values.removeAll() }
            values.append(assignment.value)
        }
        return values
    }

    /// The value from the last line for `key` that the firmware is sure to obey.
    func certainValue(of key: String) -> String? { assignments.last { $0.key == key && $0.applies == .always }?.value }

    func mayBeOn(_ key: String) -> Bool { possibleValues(of: key).contains { $0?.yesOrNo == true } }

    /// The lines of `wanted` that are not sure to be in force.
    func missing(_ wanted: [String]) -> [String] {
        wanted.filter { line in !Self.assignments(in: line).allSatisfy(isInForce) }
    }

    /// The file with the missing lines of `wanted` added at its end, and the lines that contradict them commented out.
    func adding(_ wanted: [String]) -> [UInt8] {
        var additions = missing(wanted)
        guard !additions.isEmpty else { return saved }
        var text = EditableText(saved)
        let needed = additions.flatMap(Self.assignments)
        for found in assignments where found.applies == .always {
            let contradicts = needed.contains { $0.key == found.key && !$0.agrees(with: found.value) }
            guard contradicts, let index = found.lineIndex else { continue }
            text.lines[index].bytes.insert(contentsOf: ConfigMarks.commentPrefix, at: 0)
        }
        if modelFilter != nil || otherFilter != nil { additions.insert(ConfigMarks.allBoards, at: 0) }
        ConfigMarks.appendBlock(additions, to: &text)
        return text.bytes
    }

    private func isInForce(_ wanted: Assignment) -> Bool { possibleValues(of: wanted.key).allSatisfy(wanted.agrees) }

    /// Whether the firmware obeys a line under the filters that are in force.
    private var applies: Applies {
        if otherFilter == "none" { return .never }
        guard let modelFilter else { return otherFilter == nil ? .always : .maybe }
        guard let generation else { return .maybe }
        guard modelFilter.first(where: { $0.isNumber }) == generation else { return .never }
        // [pi4] matches every board of its generation, while [pi400] and [cm4] match only some.
        return modelFilter == "pi\(generation)" && otherFilter == nil ? .always : .maybe
    }

    private mutating func read(_ lines: [String], isMainFile: Bool, included: (String) -> [UInt8]?) {
        for (index, line) in lines.enumerated() {
            if line.hasPrefix("[") {
                enter(filter: line.dropFirst().prefix { $0 != "]" }.trimmed.asciiLowercased)
            } else if applies == .never {
                continue
            } else if line.words.first == "include" {
                includeCount += 1
                let name = line.dropFirst("include".count).trimmed
                guard includeCount <= Self.mostIncludes, let bytes = included(name) else { continue }
                read(bytes.textLines, isMainFile: false, included: included)
            } else {
                let found = Self.assignments(in: line)
                let lineIndex = isMainFile && found.count == 1 ? index : nil
                assignments += found.map {
                    Assignment(key: $0.key, value: $0.value, applies: applies, lineIndex: lineIndex)
                }
            }
        }
    }

    private mutating func enter(filter: String) {
        if filter == "all" {
            modelFilter = nil
            otherFilter = nil
        } else if filter.hasPrefix("pi") || filter.hasPrefix("cm") {
            modelFilter = filter
        } else if otherFilter != "none" {
            otherFilter = filter
        }
    }

    /// Reads the generation from a device tree name such as `raspberrypi,4-model-b`. A Zero's filters have the digit 0.
    private static func generation(of board: Board) -> Character? {
        guard let model = board.compatible.first?.drop(while: { $0 != "," }).dropFirst() else { return nil }
        if model.hasPrefix("model-zero") { return "0" }
        guard let digit = model.first, digit.isNumber else { return nil }
        return digit
    }

    private static func assignments(in line: String) -> [Assignment] {
        let (key, value) = splitAtEqualsSign(line.prefix { $0 != "#" })
        switch key {
        case "":
            return []
        case "dtoverlay":
            // One overlay does not replace another, so each is a key of its own.
            return [Assignment(key: "dtoverlay=" + value, value: "on")]
        case "dtparam":
            // A line may set several parameters, and one with no value is switched on.
            return value.words.map { parameter in
                let (name, value) = splitAtEqualsSign(parameter[...])
                return Assignment(key: "dtparam=" + name, value: value.isEmpty ? "on" : value)
            }
        default:
            return [Assignment(key: key, value: value)]
        }
    }

    private static func splitAtEqualsSign(_ text: Substring) -> (key: String, value: String) {
        let key = text.prefix { $0 != "=" }
        let value = text[key.endIndex...].dropFirst()
        return (key.trimmed.asciiLowercased, value.trimmed)
    }
}
