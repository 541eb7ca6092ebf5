import Geocoder
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let info: Command = Command(
        "info", summary: "Describe indexes and check every page of them", usage: ["[INDEX...]"],
        details: "INDEX is a file or a folder of them. With none, the installed indexes are described.",
        settings: ["index", "format"], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        let paths = arguments.operands.isEmpty ? settings.indexPaths : arguments.operands
        let indexes = Geocoder(indexPaths: paths).indexes(verifying: true)
        guard !indexes.isEmpty else {
            throw Failure(
                .missingInput,
                "There is no index in \(paths.alternatives.printable).", remedy: "Make one with 'pinfix index build'.")
        }
        var output = TextBuffer()
        for index in indexes {
            if settings.format == .json {
                index.record.appendFields(to: &output, format: .json)
            } else if index.header != nil {
                output.append(index.path.printable + "\n")
                for field in index.record.fields.dropFirst() {
                    output.append("  \(field.key):" + String(repeating: " ", count: max(19 - field.key.count, 1)))
                    if let text = field.value.asText {
                        output.append(escaping: text)
                    } else {
                        field.value.append(to: &output, format: .text)
                    }
                    output.append(ascii: "\n")
                }
            }
        }
        try Console.drain(&output)
        let problems = indexes.compactMap { $0.problem }
        for problem in problems { Console.warn(problem.message) }
        return problems.first?.status ?? .done
    }
}

extension IndexStatus {
    fileprivate var record: Record {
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
            record["places"] = .integer(header[.towns].featureCount &+ header[.villages].featureCount)
            record["named_place_pieces"] = header.version > 1 ? .integer(header[.places].featureCount) : nil
        }
        record["intact"] = .flag(problem == nil)
        record["error"] = .nonEmpty(problem?.message)
        if header?.version == 1 {
            record["note"] = .text(
                "A rebuild with 'pinfix index build' would add named places, road numbers, districts, units and house "
                    + "names, and make it smaller.")
        }
        return record
    }
}

extension IndexHeader {
    var byteCount: Int { pageCount * IndexFormat.pageSize }

    var summary: String {
        "\(self[.houses].featureCount) addresses, \(self[.streets].featureCount) pieces of street, "
            + "\((Double(byteCount) / 1e6).spelled(decimals: 2)) MB"
    }
}
