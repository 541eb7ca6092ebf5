import PinfixHTTP
import PinfixLinux
import PinfixText
import PinfixTextFile

/// The page's password. Nothing can read it back, so it cannot end up in a message.
package struct Password {
    package static let userName: String = "pinfix"
    private static let largestFile: Int = 4096

    private let bytes: [UInt8]

    init(_ text: String) { bytes = Array(text.utf8) }

    /// Takes the first line of a file, without the spaces around it.
    package init(readingFile path: String) throws(Failure) {
        let line = EditableText(try Files.read(path, limit: Self.largestFile)).lines.first
        let remedy = "Put a password on its first line, or run 'sudo pinfix setup --web' to make one."
        guard let line, !line.text.trimmed.isEmpty else {
            throw Failure(.settings, "\(path.printable) holds no password.", remedy: remedy)
        }
        // Nobody could type such a line. It is most often text in another encoding.
        guard line.text.utf8.elementsEqual(line.bytes), !line.bytes.contains(0) else {
            throw Failure(.settings, "The password in \(path.printable) is not text.", remedy: Line.remedyForNotUTF8)
        }
        self.init(line.text.trimmed)
    }

    /// It compares every byte, so that the time it takes does not show how much of a guess was right.
    func accepts(_ credentials: Request.Credentials) -> Bool {
        let guess = Array(credentials.password.utf8)
        var difference = guess.count ^ bytes.count
        for (index, byte) in guess.enumerated() { difference |= Int(byte ^ bytes[index % bytes.count]) }
        // A phone's keyboard begins a name with a capital.
        return difference == 0 && credentials.name.trimmed.asciiLowercased == Self.userName
    }
}
