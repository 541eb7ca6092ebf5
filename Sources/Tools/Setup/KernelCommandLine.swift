import PinfixLinux
import PinfixText
import PinfixTextFile

/// A cmdline.txt: one line of words, of which some may be quoted.
struct KernelCommandLine {
    /// Words are kept as bytes, so that those which setup leaves alone are saved exactly as they were.
    typealias Word = [UInt8]

    private static let screenConsole: Word = Array("console=tty1".utf8)
    private static let space: UInt8 = UInt8(ascii: " ")
    private static let tab: UInt8 = UInt8(ascii: "\t")
    private static let quote: UInt8 = UInt8(ascii: "\"")

    private let text: EditableText
    private var kernelWords: [Word]
    /// The word `--` and all after it, which the kernel passes on to init.
    private let initWords: [Word]

    init(_ bytes: [UInt8]) {
        text = EditableText(bytes)
        var isQuoted = false
        let words = (text.lines.first?.bytes ?? []).split { byte in
            if byte == Self.quote { isQuoted.toggle() }
            return !isQuoted && (byte == Self.space || byte == Self.tab)
        }
        let initStart = words.firstIndex { $0.elementsEqual("--".utf8) } ?? words.endIndex
        kernelWords = words[..<initStart].map(Array.init)
        initWords = words[initStart...].map(Array.init)
    }

    var words: [Word] { kernelWords + initWords }

    /// The file to save. It has no byte order mark, which the kernel would take for a part of the first word.
    var bytes: [UInt8] {
        var text = text
        if text.lines.isEmpty { text.append([""]) }
        text.lines[0].bytes = Array(words.joined(separator: [Self.space]))
        return text.unmarkedBytes
    }

    /// Throws if the file has several lines or no `root=`. Such a file may be damaged already, so setup does not edit
    /// it.
    func checkIsSound(path: String) throws(Failure) {
        let laterBytes = text.lines.dropFirst().flatMap { $0.bytes }
        // Spaces and control characters count as blank.
        guard laterBytes.allSatisfy({ $0 <= Self.space }) else {
            throw Failure(
                .badData, "\(path.printable) has several lines, and the firmware reads only the first.",
                remedy: "Join them into one, then run pinfix setup again.")
        }
        let root = "root=".utf8
        guard words.contains(where: { $0.starts(with: root) && $0.count > root.count }) else {
            throw Failure(
                .badData,
                "\(path.printable) has no root=, so it may be damaged or not the file that the board boots with.",
                remedy: "Repair it, or take the serial console out of the real one by hand.")
        }
    }

    /// The words that give one of `ports` to a console or to the kernel's debugger.
    func claims(on ports: [String]) -> [String] {
        kernelWords.filter { Self.word($0, claimsOneOf: ports) }.map { String(decoding: $0, as: UTF8.self) }
    }

    /// Returns the line with no console on `ports`, or nil if it needs no change.
    func freeing(_ ports: [String]) -> KernelCommandLine? {
        var freed = self
        freed.kernelWords.removeAll { Self.word($0, claimsOneOf: ports) }
        // A kernel that is given no console takes the one from the device tree, which is serial0.
        let needsConsole = ports.contains("serial0") || freed.kernelWords != kernelWords
        let hasConsole = freed.kernelWords.contains { $0.starts(with: "console=".utf8) }
        if needsConsole, !hasConsole { freed.kernelWords.insert(Self.screenConsole, at: 0) }
        return freed.kernelWords == kernelWords ? nil : freed
    }

    /// Takes back what `original.freeing(ports)` did, and keeps every later edit, such as a new `root=`.
    func restoringConsoles(of original: KernelCommandLine, on ports: [String]) -> KernelCommandLine {
        var restored = self
        let addedWords = original.freeing(ports)?.kernelWords.subtracting(original.kernelWords) ?? []
        restored.kernelWords = kernelWords.subtracting(addedWords)

        // The last console becomes /dev/console, so the order matters. Each word returns behind the one it followed.
        var missing = original.kernelWords.filter { Self.word($0, claimsOneOf: ports) }.subtracting(kernelWords)
        var position = 0
        for word in original.kernelWords {
            if let index = missing.firstIndex(of: word) {
                missing.remove(at: index)
                restored.kernelWords.insert(word, at: position)
                position += 1
            } else if let index = restored.kernelWords[position...].firstIndex(of: word) {
                position = index + 1
            }
        }
        return restored
    }

    /// Reads a word such as `console=serial0,115200` as a key and a list of values.
    private static func word(_ word: Word, claimsOneOf ports: [String]) -> Bool {
        let parts = word.filter { $0 != quote }.split { "=,".utf8.contains($0) }
        guard let key = parts.first, ["console", "kgdboc"].contains(where: { key.elementsEqual($0.utf8) }) else {
            return false
        }
        return parts.dropFirst().contains { value in ports.contains { value.elementsEqual($0.utf8) } }
    }
}
