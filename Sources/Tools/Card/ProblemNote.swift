import PinfixOptions
import PinfixText

/// The text of PROBLEMS.txt on the card, for a user who has only a PC, or whose mistake has kept the page off.
package struct ProblemNote {
    package static let name: String = "PROBLEMS.txt"
    /// The size of the file on a new card. The box never changes the size.
    package static let size: Int = 4096

    private let problems: [String]

    package init(problems: [String]) { self.problems = problems }

    /// The text, cut or padded with spaces to `size` bytes. It holds no time, so it changes only with the problems.
    package func bytes(filling size: Int) -> [UInt8] {
        let none = "The box has noted no problem. If its LED flashes five times, look here again afterwards."
        let some = "The box found these problems when it last started. It clears this note once they are mended."
        let paragraphs = problems.isEmpty ? [none] : [some] + problems
        let text = paragraphs.map { $0.wrapped(to: 78).joined(separator: "\r\n") + "\r\n\r\n" }.joined()
        var bytes: [UInt8] = []
        for scalar in text.unicodeScalars {
            guard bytes.count + scalar.utf8.count <= size else { break }
            bytes += scalar.utf8
        }
        return bytes + repeatElement(UInt8(ascii: " "), count: size - bytes.count)
    }
}
