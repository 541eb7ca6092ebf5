import PinfixCLinux

/// glibc's getopt_long, one argument at a time.
package struct OptionScanner {
    /// The raw values are getopt's `no_argument`, `required_argument` and `optional_argument`.
    package enum Value: CInt, Sendable { case none, required, optional }

    package enum Step: Equatable {
        case option(index: Int, value: String?)
        case unknown, missingValue
    }

    private let options: [(name: String, letter: Unicode.Scalar?, value: Value)]

    package init(_ options: [(name: String, letter: Unicode.Scalar?, value: Value)]) { self.options = options }

    /// Takes the option at the front of `arguments`, with its value.
    package func take(from arguments: inout ArraySlice<String>) -> Step {
        // "+" makes getopt stop at the first operand, and ":" makes it tell a missing value from an unknown option.
        var letters = "+:"
        for option in options {
            guard let letter = option.letter else { continue }
            letters += String(letter) + (option.value == .required ? ":" : "")
        }
        // An option and its value take two arguments at most. getopt skips the first word, as the program's name.
        let window = ["pinfix"] + arguments.prefix(2)
        var position: CInt = 1
        let (result, value) = withCStrings(window) { words in
            withCStrings(options.map { $0.name }) { names in
                var value: UnsafePointer<CChar>?
                let result = pinfix_next_option(
                    CInt(window.count), words, &position, letters, CInt(options.count), names,
                    options.map { $0.value.rawValue }, &value)
                return (result, value.map { String(cString: $0) })
            }
        }
        arguments = arguments.dropFirst(Int(position) - 1)
        // `pinfix_next_option` reports a long option as 256 plus its index, and a short one as its letter.
        if result >= 256 { return .option(index: Int(result) - 256, value: value) }
        if result == CInt(UInt8(ascii: ":")) { return .missingValue }
        guard let index = options.firstIndex(where: { $0.letter?.value == UInt32(clamping: result) }) else {
            return .unknown
        }
        return .option(index: index, value: value)
    }
}
