import Glibc
import PinfixCUnicode

extension String {
    /// The text in Unicode's composed form (NFC), in which "é" is one character, and not "e" followed by an accent.
    ///
    /// Extracts hold both forms. The index stores only this one, so that a lookup can compare names byte for byte.
    var composed: String {
        // For valid UTF-8, which every string is, the library fails only if memory runs out.
        guard let result = utf8proc_NFC(self) else { return self }
        defer { free(result) }
        return String(cString: result)
    }
}
