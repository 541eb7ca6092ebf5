import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixRecords
import PinfixText

// Describes an index for `pinfix index info` and `pinfix index build`.
extension IndexStatus {
    /// The values are lined up after this many columns of key.
    private static let keyWidth: Int = 19

    /// Appends one JSON line, or a block of text. In text, an index that could not be opened gets no block.
    package func appendDescription(to output: inout TextBuffer, format: RecordFormat) {
        guard format == .text else { return record.appendFields(to: &output, format: format) }
        guard header != nil else { return }
        // The path is the record's first field, and serves as the heading.
        output.append(path.printable + "\n")
        for field in record.fields.dropFirst() {
            let padding = String(repeating: " ", count: max(Self.keyWidth - field.key.count, 1))
            output.append("  \(field.key):\(padding)")
            if let text = field.value.asText {
                output.append(escaping: text)
            } else {
                field.value.append(to: &output, format: .text)
            }
            output.append(ascii: "\n")
        }
    }

    private var record: Record {
        var record: Record = .bare
        record["path"] = .text(path)
        if let header {
            record["version"] = .integer(header.version)
            record["bytes"] = .integer(header.byteCount)
            record["source"] = .nonEmpty(header.source)
            record["data_time"] = .nonEmpty(header.dataTime)
            record["language"] = .nonEmpty(header.language)
            let edges = [header.bounds.west, header.bounds.south, header.bounds.east, header.bounds.north]
            record["bbox"] = .text(
                edges.map { (Double($0) / GridPoint.unitsPerDegree).spelled(decimals: 7) }.joined(separator: ","))
            record["addresses"] = .integer(header[.houses].featureCount)
            record["interpolations"] = .integer(header[.interpolations].featureCount)
            record["street_pieces"] = .integer(header[.streets].featureCount)
            record["area_pieces"] = .integer(header[.areas].featureCount)
            // The counts come from the file, so a damaged one must wrap around and not trap.
            record["places"] = .integer(header[.towns].featureCount &+ header[.villages].featureCount)
            if header.version > 1 { record["named_place_pieces"] = .integer(header[.places].featureCount) }
            if header.version > 2 { record["unnumbered_buildings"] = .integer(header[.buildings].featureCount) }
        }
        record["intact"] = .flag(problem == nil)
        record["error"] = .nonEmpty(problem?.message)
        record["note"] = .nonEmpty(header?.gainOfRebuilding.map { $0 + " Run 'pinfix index build' on the extract." })
        return record
    }
}

extension IndexHeader {
    /// For example "360 addresses, 120 pieces of street, 0.02 MB".
    package var summary: String {
        "\(self[.houses].featureCount) addresses, \(self[.streets].featureCount) pieces of street, "
            + "\((Double(byteCount) / 1e6).spelled(decimals: 2)) MB"
    }
}
