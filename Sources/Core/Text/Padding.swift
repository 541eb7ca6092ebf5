extension String {
    /// The text with spaces added on the right, up to `width` characters.
    package func padded(to width: Int) -> String { self + spaces(toFill: width) }

    /// The text with spaces added on the left, up to `width` characters.
    package func rightAligned(in width: Int) -> String { spaces(toFill: width) + self }

    private func spaces(toFill width: Int) -> String { String(repeating: " ", count: max(width - count, 0)) }
}
