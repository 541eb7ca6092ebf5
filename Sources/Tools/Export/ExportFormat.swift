import PinfixLinux
import PinfixText

package enum ExportFormat: String, CaseIterable, Sendable {
    case gpx, geojson, csv

    package func write(_ journey: Journey, to output: Output) throws(Failure) {
        switch self {
        case .gpx: try journey.write(to: GPXWriter(output))
        case .geojson: try journey.write(to: GeoJSONWriter(output))
        case .csv: try journey.write(to: CSVWriter(output))
        }
    }
}

extension Unicode.Scalar {
    /// Whether XML forbids it or a terminal would obey it. Tabs and line ends are neither.
    var isUnfitForText: Bool {
        switch self {
        case "\t", "\n", "\r": false
        case "\0"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{FFFE}", "\u{FFFF}": true
        default: false
        }
    }
}

extension TextBuffer {
    /// Appends `text` with `escape`'s spelling for each character that has one, and U+FFFD for what is unfit.
    mutating func append(_ text: String, escapedBy escape: (Unicode.Scalar) -> String?) {
        for scalar in text.unicodeScalars {
            if let escaped = escape(scalar) {
                append(escaped)
            } else if scalar.isUnfitForText {
                append("\u{FFFD}")
            } else if scalar.isASCII {
                append(ascii: scalar)
            } else {
                append(String(scalar))
            }
        }
    }
}
