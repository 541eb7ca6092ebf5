import Glibc

// These run on every line of a long file, where memchr is many times faster than a loop over the bytes.

extension ArraySlice<UInt8> {
    /// The index of the first `byte` at or after `start`.
    func index(ofByte byte: UInt8, from start: Int) -> Int? {
        let skipped = start - startIndex
        guard skipped < count else { return nil }
        return withUnsafeBytes { bytes in
            guard let base = bytes.baseAddress, let found = memchr(base + skipped, CInt(byte), bytes.count - skipped)
            else { return nil }
            return startIndex + base.distance(to: found)
        }
    }

    package func contains(byte: UInt8) -> Bool { index(ofByte: byte, from: startIndex) != nil }

    /// It looks for the last byte of `text` first, so it is quickest when that byte is rare.
    package func contains(text: StaticString) -> Bool {
        text.withUTF8Buffer { wanted in
            guard let lastByte = wanted.last else { return true }
            var from = startIndex + wanted.count - 1
            while let end = index(ofByte: lastByte, from: from) {
                let start = end + 1 - wanted.count
                if wanted.indices.allSatisfy({ self[start + $0] == wanted[$0] }) { return true }
                from = end + 1
            }
            return false
        }
    }
}
