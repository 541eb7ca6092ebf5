extension String {
    /// The text as one word of a shell command that someone may paste, in which nothing is expanded.
    package var shellWord: String {
        let isPlain = utf8.allSatisfy {
            ($0 | 0x20) &- 0x61 < 26 || $0 &- 0x30 < 10 || "/._-:@".utf8.contains($0)
        }
        if isPlain, !isEmpty { return self }
        var word = "'"
        for scalar in unicodeScalars {
            switch scalar {
            case "'": word += "'\\''"
            // A terminal acts on a pasted tab, return or escape even inside quotes, and a page cannot show the rest.
            case "\0"..."\t", "\u{B}"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{2028}"..."\u{202E}", "\u{2066}"..."\u{2069}",
                "\u{FFFE}", "\u{FFFF}":
                word += "'$'"
                for byte in String(scalar).utf8 { word += "\\" + String(byte, radix: 8) }
                word += "''"
            default: word.unicodeScalars.append(scalar)
            }
        }
        return word + "'"
    }
}
