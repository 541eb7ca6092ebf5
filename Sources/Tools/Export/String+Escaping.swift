import PinfixText

extension String {
    /// The text, with each ASCII character for which `escape` returns a replacement replaced by it.
    ///
    /// Characters that XML forbids, or that a terminal would act on, become U+FFFD. Tabs and line ends are kept.
    @inline(__always) func escaped(by escape: (Unicode.Scalar) -> String?) -> String {
        // Most texts need no change, and that can be seen without decoding their characters.
        guard containsByte(where: { Self.mayBeginForbidden($0) || escape(Unicode.Scalar($0)) != nil }) else {
            return self
        }
        var result = ""
        for scalar in unicodeScalars {
            if let replacement = escape(scalar) {
                result += replacement
            } else {
                result.unicodeScalars.append(Self.isForbidden(scalar) ? "\u{FFFD}" : scalar)
            }
        }
        return result
    }

    private static func isForbidden(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar {
        case "\t", "\n", "\r": false
        case "\0"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{FFFE}", "\u{FFFF}": true
        default: false
        }
    }

    /// In UTF-8, U+0080 to U+009F begin with the byte C2, and U+FFFE and U+FFFF begin with EF.
    private static func mayBeginForbidden(_ byte: UInt8) -> Bool {
        byte < UInt8(ascii: " ") || byte == UInt8(ascii: "\u{7F}") || byte == 0xC2 || byte == 0xEF
    }
}
