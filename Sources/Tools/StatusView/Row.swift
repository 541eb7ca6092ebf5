import PinfixOptions
import PinfixText

/// One titled entry of a summary, such as `Signal    4 used, 9 heard, 11 in view`.
package struct Row {
    private static let titleWidth: Int = 10
    /// In a narrower window the titles are left out.
    private static let narrowestWithTitles: Int = 48

    var title: String
    package var text: String
    var ink: Style.Ink = .plain

    package var isError: Bool { ink == .red }

    /// The row, wrapped to `columns`. Lines break between words, because part of a number would pass for a whole one.
    func lines(columns: Int, style: Style) -> [String] {
        let hasTitle = columns >= Self.narrowestWithTitles
        let margin = hasTitle ? Self.titleWidth : 0
        let width = columns - margin
        return Self.wrap(text.printable, to: width).enumerated().map { index, piece in
            let heading = hasTitle && index == 0 ? title : ""
            return style.paint(heading.padded(to: margin), .faint) + style.paint(style.fitting(piece, into: width), ink)
        }
    }

    /// Returns at least one line. A word that is longer than a line, such as a path, continues on the next.
    private static func wrap(_ text: String, to width: Int) -> [String] {
        let step = max(width, 1)
        let lines = text.wrapped(to: step).flatMap { line in
            stride(from: 0, to: line.count, by: step).map { String(line.dropFirst($0).prefix(step)) }
        }
        return lines.isEmpty ? [""] : lines
    }
}
