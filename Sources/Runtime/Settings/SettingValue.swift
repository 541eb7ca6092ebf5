import PinfixBoards
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixText
import PinfixTextFile

/// The text that a user gave for one setting, and the ways to read it.
struct SettingValue {
    /// The key or the flag, for messages.
    let name: String
    let text: String

    private static let longestModemCommand: Int = 500

    /// Whether the value is one of these words, in any letter case.
    func isWord(_ words: String...) -> Bool { words.contains(text.trimmed.asciiLowercased) }

    var isEmpty: Bool { text.trimmed.isEmpty }
    var isOff: Bool { isWord("none", "no", "off", "never") }

    /// The failure for a value that is not what the setting takes. `expected` says what it does take.
    func rejection(_ expected: String, remedy: String? = nil) -> Failure {
        Failure(.settings, "\(name) takes \(expected), not \(text.cited).", remedy: remedy)
    }

    /// Returns the `expected` that `rejection` was given, or nil if the error is of another kind.
    func expectation(in error: any Error) -> String? {
        let (start, end) = ("\(name) takes ", ", not \(text.cited).")
        guard let cause = (error as? Failure)?.cause, cause.hasPrefix(start), cause.hasSuffix(end) else { return nil }
        return String(cause.dropFirst(start.count).dropLast(end.count))
    }

    func flag() throws(Failure) -> Bool {
        guard let answer = text.yesOrNo else { throw rejection("yes or no", remedy: text.didYouMean(["yes", "no"])) }
        return answer
    }

    func choice<Choice: RawRepresentable<String> & CaseIterable>() throws(Failure) -> Choice {
        try Arguments.choice(text, for: name)
    }

    /// A path. `~/` stands for the home folder, as it would in a shell.
    func path() -> String {
        guard text.hasPrefix("~/"), let home = Environment["HOME"] else { return text }
        return home + text.dropFirst()
    }

    func sideFile() -> SideFile {
        if isWord("auto", "yes") { return .usual }
        return isOff ? .off : .at(path())
    }

    /// Returns nil for `auto`.
    func device() throws(Failure) -> String? {
        let scheme = String(text.prefix { $0 != ":" }).asciiLowercased
        let isAddress = ["gpsd", "tcp"].contains(scheme) || text.dropFirst(scheme.count).hasPrefix("://")
        if isAddress, NetworkAddress(text) == nil { throw rejection("a path, gpsd://HOST[:PORT] or tcp://HOST:PORT") }
        return isWord("auto") ? nil : path()
    }

    /// A port number alone means that port on localhost.
    func listeningEndpoint() throws(Failure) -> Endpoint {
        let spelled = UInt16(text) == nil ? text : "localhost:" + text
        guard let endpoint = Endpoint(spelled, defaultPort: NetworkAddress.gpsdPort),
            !endpoint.listeningAddresses.isEmpty
        else { throw rejection("an address and a port, such as localhost:2947, 0.0.0.0:2947 or [::1]:2947") }
        return endpoint
    }

    func socketPath() throws(Failure) -> String {
        guard text.yesOrNo == nil, (try? SocketAddress(path: path())) != nil else {
            throw rejection("a short path, such as /run/chrony.pinfix.sock")
        }
        return path()
    }

    /// Only printable ASCII is accepted, because a modem cannot read the curly quotes that a word processor puts in.
    func modemCommand() throws(Failure) -> String {
        let printable = UInt8(ascii: " ")...UInt8(ascii: "~")
        guard text.utf8.count <= Self.longestModemCommand, text.utf8.allSatisfy(printable.contains) else {
            throw rejection("one short line of plain ASCII", remedy: "Type any quotes again, as \".")
        }
        return text
    }

    /// A GPIO line, or nil for the board's default.
    func line(forLED: Bool) throws(Failure) -> LineSpec? {
        isWord("auto") || isEmpty ? nil : try LineSpec(text, forLED: forLED)
    }

    func count(_ range: ClosedRange<Int>) throws(Failure) -> Int {
        guard let count = Int(text), range.contains(count) else {
            throw rejection("a whole number from \(String(range.lowerBound)) to \(String(range.upperBound))")
        }
        return count
    }

    /// Returns nil for `auto`.
    func baud() throws(Failure) -> Int? {
        if isWord("auto") { return nil }
        // These rates can be set, although `auto` does not try them.
        let rareRates = [1200, 2400, 921_600]
        let rates = (ReceiverSettings.bauds + rareRates).sorted().map { String($0) }
        let digits = String(text.filter { $0 != "," && $0 != " " })
        guard rates.contains(digits) else {
            throw rejection((["auto"] + rates).alternatives, remedy: text.didYouMean(rates + ["auto"]))
        }
        return Int(digits)
    }

    /// Returns nil for `all`.
    func events() throws(Failure) -> [Event.Name]? {
        if isWord("all") { return nil }
        let known = Event.Name.allCases.map { $0.rawValue }
        let words = text.asciiLowercased.words
        let unknown = words.first { !known.contains($0) }
        guard unknown == nil, !words.isEmpty else {
            throw rejection("all, or any of \(known.alternatives)", remedy: unknown?.didYouMean(known))
        }
        return words.compactMap(Event.Name.init)
    }

    /// A program and its arguments. Quotes group words. No other character is special, since no shell is involved.
    func command() throws(Failure) -> [String] {
        // The path of a file that exists needs no quotes, even if it has spaces.
        if Files.exists(path()) { return [path()] }
        var words: [String] = []
        var word: String?
        // The marks that would close the open quote. Empty outside quotes.
        var closing: [Unicode.Scalar] = []
        for scalar in path().unicodeScalars {
            let opened = closing.isEmpty ? Self.closingQuotes(for: scalar, isInWord: word != nil) : []
            if closing.contains(scalar) {
                closing = []
            } else if !opened.isEmpty {
                closing = opened
                word = word ?? ""
            } else if closing.isEmpty, scalar.isBlank {
                if let finished = word.take() { words.append(finished) }
            } else {
                word = (word ?? "") + String(scalar)
            }
        }
        guard closing.isEmpty else { throw rejection("a program and its arguments", remedy: "Close the quote.") }
        if let word { words.append(word) }
        return words
    }

    /// A straight quote opens anywhere, as in a shell. A curly one in the middle of a word is an apostrophe.
    private static func closingQuotes(for scalar: Unicode.Scalar, isInWord: Bool) -> [Unicode.Scalar] {
        if scalar == "\"" || scalar == "'" { return [scalar] }
        return isInWord ? [] : KeyValueFile.closingQuotes(for: scalar)
    }
}
