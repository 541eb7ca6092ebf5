import PinfixLinux
import PinfixText

/// A flag of a command. The same description drives parsing, help, the man page and completion.
package struct Option: Sendable {
    package enum Value: Equatable, Sendable {
        case none
        /// `--name` alone means yes; `--name no` and `--name=no` say otherwise.
        case yesOrNo
        /// Any text. The word stands for it in help.
        case named(String)
        case oneOf([String])
    }

    package var name: String
    package var letter: Unicode.Scalar?
    package var value: Value
    /// One or two sentences.
    package var help: String

    package init(_ name: String, letter: Unicode.Scalar? = nil, _ value: Value = .none, help: String) {
        self.name = name
        self.letter = letter
        self.value = value
        self.help = help
    }

    static let help: Option = Option("help", letter: "h", help: "Show this help.")
    static let version: Option = Option("version", help: "Show the version.")

    /// "-o, --output FILE".
    var synopsis: String {
        let spelling = (letter.map { "-\(String($0)), " } ?? "") + "--\(name)"
        return switch value {
        case .none: spelling
        case .yesOrNo: "\(spelling) [yes|no]"
        case .named(let word): "\(spelling) \(word)"
        case .oneOf(let choices): "\(spelling) \(choices.joined(separator: "|"))"
        }
    }
}

/// A command's arguments, sorted into its own options, settings and operands.
package struct Arguments: Sendable {
    package struct Given: Equatable, Sendable {
        package var name: String
        /// "yes" for an option that was given without a value.
        package var value: String
    }

    package private(set) var operands: [String] = []
    package private(set) var options: [Given] = []
    package private(set) var settings: [Given] = []

    package init(operands: [String]) { self.operands = operands }

    package init(_ words: [String], options own: [Option], settings shared: [Option]) throws(Failure) {
        let known = own + shared.filter { setting in !own.contains { $0.name == setting.name } }
        let scanner = OptionScanner(
            known.map { ($0.name, $0.letter, $0.value == .none ? .none : $0.value == .yesOrNo ? .optional : .required) }
        )
        var rest = words[...]
        while let word = rest.first {
            if word == "--" {
                operands += rest.dropFirst()
                return
            }
            guard Self.isOption(word) else {
                operands.append(rest.removeFirst())
                continue
            }
            let spelled = String(word.prefix { $0 != "=" })
            let step = scanner.take(from: &rest)
            // getopt_long takes abbreviations too, but a later flag could change what one means.
            guard !word.hasPrefix("--") || known.contains(where: { "--\($0.name)" == spelled }) else {
                throw Self.unknown(spelled, among: known)
            }
            switch step {
            case .unknown where word.hasPrefix("--"): throw Failure(.usage, "\(spelled) takes no value.")
            case .unknown: throw Self.unknown(spelled, among: known)
            case .missingValue: throw Failure(.usage, "\(spelled) needs a value.")
            case .option(let index, var value):
                if known[index].value == .yesOrNo, value == nil, rest.first?.yesOrNo != nil { value = rest.popFirst() }
                let given = Given(name: known[index].name, value: value ?? "yes")
                if index < own.count { options.append(given) } else { settings.append(given) }
            }
        }
    }

    package func has(_ name: String) -> Bool { value(name) != nil }

    /// The last value given for one of the command's own options.
    package func value(_ name: String) -> String? { options.last { $0.name == name }?.value }

    /// An own option as a number, or nil if it was not given.
    package func number(_ name: String, in range: ClosedRange<Double>) throws(Failure) -> Double? {
        guard let text = value(name) else { return nil }
        guard let number = Double(text.trimmed), range.contains(number) else {
            let bounds = "\(range.lowerBound.spelled(decimals: 3)) to \(range.upperBound.spelled(decimals: 3))"
            throw Failure(.usage, "--\(name) takes a number from \(bounds), not \(text.cited).")
        }
        return number
    }

    /// `text` as one of an enumeration's words, in any letter case. `what` names it in the error.
    package static func choice<Choice: RawRepresentable<String> & CaseIterable>(
        _ text: String, for what: String
    ) throws(Failure) -> Choice {
        if let choice = Choice(rawValue: text.trimmed.asciiLowercased) { return choice }
        let words = Choice.allCases.map { $0.rawValue }
        throw Failure(.usage, "\(what) is \(words.alternatives), not \(text.cited).\(text.suggestion(among: words))")
    }

    /// A lone dash is standard input, and a dash before a digit is a southern or western coordinate.
    private static func isOption(_ word: String) -> Bool {
        guard word.utf8.first == UInt8(ascii: "-"), let second = word.unicodeScalars.dropFirst().first else {
            return false
        }
        return !("0"..."9").contains(second) && second != "."
    }

    private static func unknown(_ word: String, among known: [Option]) -> Failure {
        let hint = word.drop { $0 == "-" }.suggestion(among: known.map { $0.name }, prefix: "--")
        return Failure(.usage, "There is no option \(word.cited).\(hint)")
    }
}
