import PinfixLinux
import PinfixText

/// A cmdline.txt: one line of words, of which some may be quoted.
struct KernelCommandLine {
    private static let screenConsole: [UInt8] = Array("console=tty1".utf8)

    private var words: [[UInt8]] = []
    /// The line end and any blank lines.
    private let ending: [UInt8]

    /// Refuses a file that the board may not boot from, since an edit would take the blame.
    init(_ bytes: [UInt8], path: String) throws(Failure) {
        self.init(bytes)
        guard ending.allSatisfy({ $0 <= 0x20 }) else {
            throw Failure(
                .badData,
                "\(path.printable) has several lines, and the firmware reads only the first. Join them into one, "
                    + "then run pinfix setup again.")
        }
        guard words.contains(where: { $0.starts(with: "root=".utf8) && $0.count > 5 }) else {
            throw Failure(
                .badData,
                "\(path.printable) has no root=, so it may be damaged or not the file that the board boots with. "
                    + "Repair it, or take the serial console out of the real one by hand.")
        }
    }

    init(_ bytes: [UInt8]) {
        // A byte order mark would stick to whichever word came first, and hide it from the kernel.
        let body = bytes.dropFirst(bytes.textStart)
        let line = body.prefix { $0 != 0x0A && $0 != 0x0D }
        ending = Array(body[line.endIndex...])
        var isQuoted = false
        let pieces = line.split { byte in
            if byte == UInt8(ascii: "\"") { isQuoted.toggle() }
            return !isQuoted && (byte == 0x20 || byte == 0x09)
        }
        words = pieces.map(Array.init)
    }

    var bytes: [UInt8] { Array(words.joined(separator: [0x20])) + ending }

    /// The words that give one of `ports` to a console or to the kernel's debugger.
    func claims(on ports: [String]) -> [String] {
        kernelWords.filter { Self.claims($0, on: ports) }.map { String(decoding: $0, as: UTF8.self) }
    }

    /// The line with no console on `ports`, or nil if it has none already.
    func freeing(_ ports: [String]) -> KernelCommandLine? {
        var freed = self
        var kept = kernelWords.filter { !Self.claims($0, on: ports) }
        // With no console at all the kernel takes the device tree's, which is serial0.
        let needsConsole = ports.contains("serial0") || kept.count < kernelWords.count
        if needsConsole, !kept.contains(where: { $0.starts(with: "console=".utf8) }) {
            kept.insert(Self.screenConsole, at: 0)
        }
        freed.words.replaceSubrange(kernelWords.indices, with: kept)
        return freed.words == words ? nil : freed
    }

    /// `current` with the words that setup took out, and with every later edit, such as a new `root=`.
    static func reverting(_ current: [UInt8], original: [UInt8], written: [UInt8]) -> [UInt8] {
        let before = Self(original).words
        let after = Self(written).words
        var line = KernelCommandLine(current)
        let present = line.words
        for word in after.lacking(before) {
            if let index = line.words.firstIndex(of: word) { line.words.remove(at: index) }
        }
        for word in before.lacking(after) where !line.words.contains(word) {
            // The last console becomes /dev/console, so each returns behind the word that it followed.
            let anchor = before.prefix { $0 != word }.reversed().lazy
                .compactMap { line.kernelWords.firstIndex(of: $0) }.first
            line.words.insert(word, at: anchor.map { $0 + 1 } ?? 0)
        }
        return line.words == present ? current : line.bytes
    }

    /// What follows `--` belongs to init.
    private var kernelWords: ArraySlice<[UInt8]> { words.prefix { !$0.elementsEqual("--".utf8) } }

    private static func claims(_ word: [UInt8], on ports: [String]) -> Bool {
        let parts = word.filter { $0 != UInt8(ascii: "\"") }.split { "=,".utf8.contains($0) }
            .map { String(decoding: $0, as: UTF8.self) }
        return ["console", "kgdboc"].contains(parts.first) && parts.dropFirst().contains(where: ports.contains)
    }
}
