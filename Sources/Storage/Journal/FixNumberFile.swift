import PinfixLinux
import PinfixText

/// A hidden file beside the journal, which holds the number of the newest numbered fix.
///
/// The journal has that number too, but it may lie gigabytes before the end, or in a file that `keep` has deleted.
struct FixNumberFile {
    /// A valid file has one number and a line end.
    private static let longest: Int = 32

    private let path: String

    init(besideJournal journal: String) {
        let livePath = JournalFiles(journal).livePath
        path = "\(Files.folder(of: livePath))/.\(Files.name(of: livePath)).number"
    }

    /// Nil if the file is missing or holds no number.
    func read() -> Int? {
        guard let bytes = try? Files.read(path, limit: Self.longest) else { return nil }
        return UInt32(String(decoding: bytes, as: UTF8.self).trimmed).map { Int($0) }
    }

    func write(_ number: Int) throws(Failure) { try Files.replace(path, with: Array("\(String(number))\n".utf8)) }
}
