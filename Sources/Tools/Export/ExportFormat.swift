import PinfixLinux

package enum ExportFormat: String, CaseIterable, Sendable {
    case gpx, geojson, csv

    package func write(_ journey: Journey, to output: Output, isForExcel: Bool = false) throws(Failure) {
        switch self {
        case .gpx: try journey.write(to: GPXWriter(output))
        case .geojson: try journey.write(to: GeoJSONWriter(output))
        case .csv: try journey.write(to: CSVWriter(output, isForExcel: isForExcel))
        }
    }
}
