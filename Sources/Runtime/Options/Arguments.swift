import PinfixLinux
import PinfixText

/// A command's arguments, sorted into operands, the command's own options, and settings.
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

    /// An option in `own` hides one of the same name in `shared`.
    package init(_ words: [String], options own: [Option], settings shared: [Option]) throws(Failure) {
        let known = own + shared.filter { setting in !own.contains { $0.name == setting.name } }
        let scanner = OptionScanner(known.map { ($0.name, $0.letter, $0.scannedValue) })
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
            let given = try Self.takeOption(from: &rest, known: known, scanner: scanner)
            if own.contains(where: { $0.name == given.name }) { options.append(given) } else { settings.append(given) }
        }
    }

    package func has(_ name: String) -> Bool { value(name) != nil }

    /// The last value given for one of the command's own options.
    package func value(_ name: String) -> String? { options.last { $0.name == name }?.value }

    /// One of the command's own options as a number, or nil if it was not given.
    package func number(_ name: String, in range: ClosedRange<Double>) throws(Failure) -> Double? {
        guard let text = value(name) else { return nil }
        guard let number = Double(text.trimmed), range.contains(number) else {
            throw Failure(.usage, "--\(name) takes a number from \(range.spelled), not \(text.cited).")
        }
        return number
    }

    /// Reads `text` as one of an enumeration's words, in any letter case. `what` is the subject of the error message.
    package static func choice<Choice: RawRepresentable<String> & CaseIterable>(
        _ text: String, for what: String
    ) throws(Failure) -> Choice {
        if let choice = Choice(rawValue: text.trimmed.asciiLowercased) { return choice }
        let words = Choice.allCases.map { $0.rawValue }
        throw Failure(.usage, "\(what) is \(words.alternatives), not \(text.cited).", remedy: text.didYouMean(words))
    }

    /// A dash alone means standard input, and a dash before a number is its minus sign. Neither is an option.
    private static func isOption(_ word: String) -> Bool {
        guard word.unicodeScalars.first == "-", let second = word.unicodeScalars.dropFirst().first else { return false }
        return !second.isDigit && second != "."
    }

    /// Takes the option at the front of `words`, with its value.
    private static func takeOption(from words: inout ArraySlice<String>, known: [Option], scanner: OptionScanner)
        throws(Failure) -> Given
    {
        let flag = String(words[words.startIndex].prefix { $0 != "=" })
        let isLong = flag.hasPrefix("--")
        // getopt_long accepts abbreviations. They are refused here, since a flag added later could change their
        // meaning.
        if isLong, !known.contains(where: { "--\($0.name)" == flag }) { throw unknown(flag, among: known) }
        switch scanner.take(from: &words) {
        case .unknown where isLong: throw Failure(.usage, "\(flag) takes no value.")
        case .unknown: throw unknown(flag, among: known)
        case .missingValue: throw Failure(.usage, "\(flag) needs a value.")
        case .option(let index, var value):
            // getopt_long finds an optional value only after an equals sign, but "--name no" must work too.
            if known[index].value == .yesOrNo, value == nil, words.first?.yesOrNo != nil { value = words.popFirst() }
            return Given(name: known[index].name, value: value ?? "yes")
        }
    }

    private static func unknown(_ flag: String, among known: [Option]) -> Failure {
        let remedy = flag.drop { $0 == "-" }.didYouMean(known.map { $0.name }, prefix: "--")
        return Failure(.usage, "There is no option \(flag.cited).", remedy: remedy)
    }
}

extension Option {
    fileprivate var scannedValue: OptionScanner.Value {
        switch value {
        case .none: .none
        case .yesOrNo: .optional
        case .named, .oneOf: .required
        }
    }
}

extension ClosedRange<Double> {
    /// The range for a message, such as "0.1 to 3600".
    package var spelled: String { "\(lowerBound.spelled(decimals: 3)) to \(upperBound.spelled(decimals: 3))" }
}
