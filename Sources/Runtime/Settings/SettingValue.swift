import Geo
import PinfixBoards
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixText
import PinfixTextFile

/// The text of one setting, and the ways to read it.
struct SettingValue {
    /// The key or the flag, for messages.
    let name: String
    let text: String

    private typealias Unit = (spellings: [String], factor: Double)

    func isWord(_ words: String...) -> Bool { words.contains(text.trimmed.asciiLowercased) }

    var isOff: Bool { isWord("none", "no", "off", "never") }

    func rejection(_ expected: String, hint: String = "") -> Failure {
        Failure(.settings, "\(name) takes \(expected), not \(text.cited).\(hint)")
    }

    func flag() throws(Failure) -> Bool {
        guard let answer = text.yesOrNo else {
            throw rejection("yes or no", hint: text.suggestion(among: ["yes", "no"]))
        }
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

    func sideFile() -> SideFile { isWord("auto", "yes") ? .usual : isOff ? .off : .at(path()) }

    func device() throws(Failure) -> String? {
        let scheme = String(text.prefix { $0 != ":" }).asciiLowercased
        let isAddress = ["gpsd", "tcp"].contains(scheme) || text.dropFirst(scheme.count).hasPrefix("://")
        guard !isAddress || NetworkAddress(text) != nil else {
            throw rejection("a path, gpsd://HOST[:PORT] or tcp://HOST:PORT")
        }
        return isWord("auto") ? nil : path()
    }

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

    /// A word processor's quotes would reach the modem as noise.
    func modemCommand() throws(Failure) -> String {
        guard text.utf8.count <= 500, text.utf8.allSatisfy({ (0x20...0x7E).contains($0) }) else {
            throw rejection("one short line of plain ASCII", hint: " Type any quotes again, as \".")
        }
        return text
    }

    func line(forLED: Bool) throws(Failure) -> LineSpec? {
        isWord("auto", "") ? nil : try LineSpec(text, forLED: forLED)
    }

    func metres(_ range: ClosedRange<Double>) throws(Failure) -> Metres {
        let units: [Unit] = [(["m", "metre", "meter"], 1), (["km"], 1000)]
        return Metres(try quantity(range, "metres", units))
    }

    func duration(_ range: ClosedRange<Double>) throws(Failure) -> Duration {
        let units: [Unit] = [(["s", "sec", "second"], 1), (["m", "min", "minute"], 60), (["h", "hr", "hour"], 3600)]
        return .milliseconds(Int((try quantity(range, "seconds", units) * 1000).rounded()))
    }

    func degrees(_ range: ClosedRange<Double>, positive: String = "°", negative: String? = nil) throws(Failure)
        -> Degrees
    {
        let forward: Unit = (["°", "deg", "degree", positive, "°" + positive], 1)
        let backward: [Unit] = negative.map { [([$0, "°" + $0], -1)] } ?? []
        return Degrees(try quantity(range, "degrees", [forward] + backward))
    }

    func bytes() throws(Failure) -> Int {
        let units: [Unit] = [
            (["b", "byte"], 1), (["k", "kb", "kib"], 0x1p10), (["m", "mb", "mib"], 0x1p20),
            (["g", "gb", "gib"], 0x1p30),
        ]
        return Int(try quantity(0...1e12, "bytes", units))
    }

    func count(_ range: ClosedRange<Int>) throws(Failure) -> Int {
        guard let count = Int(text), range.contains(count) else {
            throw rejection("a whole number from \(String(range.lowerBound)) to \(String(range.upperBound))")
        }
        return count
    }

    func baud() throws(Failure) -> Int? {
        if isWord("auto") { return nil }
        let rates = (ReceiverSettings.bauds + [1200, 2400, 921_600]).sorted().map { String($0) }
        let digits = String(text.filter { $0 != "," && $0 != " " })
        guard rates.contains(digits) else {
            throw rejection((["auto"] + rates).alternatives, hint: text.suggestion(among: rates + ["auto"]))
        }
        return Int(digits)
    }

    func events() throws(Failure) -> [Event.Name]? {
        if isWord("all") { return nil }
        let known = Event.Name.allCases.map { $0.rawValue }
        let words = text.asciiLowercased.words
        guard let stranger = words.first(where: { !known.contains($0) }) else {
            return words.compactMap(Event.Name.init)
        }
        throw rejection("all, or any of \(known.alternatives)", hint: stranger.suggestion(among: known))
    }

    /// A program and its arguments. Quotes group words; nothing else is special, since no shell sees them.
    func command() throws(Failure) -> [String] {
        if Files.exists(path()) { return [path()] }
        var words: [String] = []
        var word: String?
        var closing: [Unicode.Scalar] = []
        for scalar in path().unicodeScalars {
            // In mid-word a typographic quote is an apostrophe.
            let closers =
                scalar == "\"" || scalar == "'" ? [scalar] : word == nil ? KeyValueFile.closingQuotes(for: scalar) : []
            if closing.contains(scalar) || closing.isEmpty && !closers.isEmpty {
                closing = closing.isEmpty ? closers : []
                word = word ?? ""
            } else if closing.isEmpty, scalar.isBlank {
                if let word { words.append(word) }
                word = nil
            } else {
                word = (word ?? "") + String(scalar)
            }
        }
        guard closing.isEmpty else { throw rejection("a program and its arguments", hint: " Close the quote.") }
        return words + (word.map { [$0] } ?? [])
    }

    private func quantity(_ range: ClosedRange<Double>, _ unitName: String, _ units: [Unit]) throws(Failure) -> Double {
        let scalars = text.unicodeScalars.filter { !$0.isBlank }.map { $0 == "−" ? "-" : $0 }
        let digits = scalars.prefix { "0123456789+-.,".unicodeScalars.contains($0) }.map { UInt8(ascii: $0) }
        let suffix = String(String.UnicodeScalarView(scalars[digits.count...])).asciiLowercased
        let unit = units.first { $0.spellings.contains { suffix == $0 || ($0.count > 1 && suffix == $0 + "s") } }
        let bounds = "\(range.lowerBound.spelled(decimals: 3)) to \(range.upperBound.spelled(decimals: 3))"
        let comma = UInt8(ascii: ",")
        func reading(_ bytes: [UInt8]) -> Double? {
            guard let number = Double(String(decoding: bytes, as: UTF8.self)), suffix.isEmpty || unit != nil else {
                return nil
            }
            let value = number * (unit?.factor ?? 1)
            return range.contains(value) ? value : nil
        }
        let withPoint = reading(digits.map { $0 == comma ? UInt8(ascii: ".") : $0 })
        let mayBeGrouped = digits.lastIndex(of: comma) == digits.count - 4 && digits.first != UInt8(ascii: "0")
        let grouped = mayBeGrouped ? reading(digits.filter { $0 != comma }) : nil
        if withPoint != nil, grouped != nil {
            throw rejection("one clear number", hint: " Write a point for decimals, or leave the comma out.")
        }
        guard let value = withPoint ?? grouped else { throw rejection("\(unitName) from \(bounds)") }
        return value
    }
}
