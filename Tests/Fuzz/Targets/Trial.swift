import Foundation
import PinfixLinux
import PinfixSimulator

/// One input, and choices that follow from its bytes alone. So seeds are plain files, and every finding repeats.
final class Trial {
    let bytes: [UInt8]
    private var random: SeededRandom

    init(_ bytes: [UInt8]) {
        self.bytes = bytes
        random = SeededRandom(seed: bytes.reduce(0) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 })
    }

    func number(_ range: ClosedRange<Int>) -> Int { range.lowerBound + Int(random.next() % UInt64(range.count)) }

    func pick<Choice>(_ choices: [Choice]) -> Choice { choices[number(0...choices.count - 1)] }

    func oneIn(_ count: Int) -> Bool { number(1...count) == 1 }

    /// Each chunk has an allocation of its own, so that ASan sees a read past its end.
    func chunks(of whole: [UInt8]) -> [[UInt8]] {
        let longest = pick([3, 40, 200, 1000])
        var chunks: [[UInt8]] = []
        var rest = whole[...]
        while !rest.isEmpty {
            let length = number(0...longest)
            chunks.append(Array(rest.prefix(length)))
            rest = rest.dropFirst(length)
        }
        return chunks
    }

    /// The input as another editor would save it, or nil if it is not plain UTF-8 with LF line ends.
    func resaved() -> [UInt8]? {
        guard bytes.isUTF8, !bytes.contains(0), !bytes.contains(0x0D), bytes.first != 0xEF else { return nil }
        let lineEnd = pick(["\n", "\r\n", "\r"])
        let text =
            "\u{FEFF}"
            + bytes.split(separator: 0x0A, omittingEmptySubsequences: false).map(\.text)
            .joined(separator: lineEnd)
        if oneIn(2) { return Array(text.utf8) }
        let isBigEndian = oneIn(2)
        return text.utf16.map { isBigEndian ? $0.bigEndian : $0.littleEndian }.withUnsafeBytes { Array($0) }
    }
}

/// Ends the run as a finding unless `property` holds.
func require(
    _ holds: Bool, _ property: StaticString, _ evidence: @autoclosure () -> Any = "", file: StaticString = #fileID,
    line: Int = #line
) {
    guard !holds else { return }
    Console.warn("\(file):\(line): broken property: \(property)\n\(evidence())")
    abort()
}

func requireEqual<Value: Equatable>(
    _ first: Value, _ second: Value, _ property: StaticString, file: StaticString = #fileID, line: Int = #line
) {
    require(first == second, property, "\(first)\n\(second)", file: file, line: line)
}

/// Nothing in it may break a line or drive a terminal.
func requireOneLine(_ text: String, file: StaticString = #fileID, line: Int = #line) {
    let isPlain = !text.unicodeScalars.contains { $0.value < 0x20 || (0x7F...0x9F).contains($0.value) }
    require(!text.isEmpty && isPlain, "output is one printable line", text.debugDescription, file: file, line: line)
}

func requireJSON(_ bytes: [UInt8], file: StaticString = #fileID, line: Int = #line) {
    let object = try? JSONSerialization.jsonObject(with: Data(bytes))
    require(object != nil, "another parser accepts the JSON", bytes.text, file: file, line: line)
}

extension Collection<UInt8> {
    var text: String { String(decoding: self, as: UTF8.self) }
    var isUTF8: Bool { text.utf8.elementsEqual(self) }
}

/// Files in the folder that scripts/fuzz makes for one run.
enum Scratch {
    static let folder: String = {
        guard let folder = Environment["PINFIX_FUZZ_SCRATCH"] else { fatalError("run this through scripts/fuzz") }
        return folder
    }()

    static func file(_ name: String, holding bytes: [UInt8]) throws -> String {
        let path = folder + "/" + name
        try Descriptor(path: path, flags: O_WRONLY | O_CREAT | O_TRUNC).write(bytes[...])
        return path
    }
}
