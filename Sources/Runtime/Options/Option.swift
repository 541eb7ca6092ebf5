/// A flag of a command. The same description drives parsing, help, the man page and completion.
package struct Option: Sendable {
    package enum Value: Equatable, Sendable {
        case none
        /// `--name` alone means yes. `--name no` and `--name=no` mean no.
        case yesOrNo
        /// Any text. Help shows this word in its place, such as FILE.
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

    /// The option as help lists it, such as "-o, --output FILE".
    package var synopsis: String {
        let spelling = (letter.map { "-\(String($0)), " } ?? "") + "--\(name)"
        return switch value {
        case .none: spelling
        case .yesOrNo: "\(spelling) [yes|no]"
        case .named(let word): "\(spelling) \(word)"
        case .oneOf(let choices): "\(spelling) \(choices.joined(separator: "|"))"
        }
    }
}
