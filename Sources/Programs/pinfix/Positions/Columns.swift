import Geo
import Geocoder
import PinfixLinux
import PinfixText

/// Where a table keeps its positions, as its header says.
struct Columns {
    private static let latitudeNames: Set<String> = [
        "lat", "latitude", "latitud", "latitudine", "breite", "breitengrad", "gpslatitude", "decimallatitude",
    ]
    private static let longitudeNames: Set<String> = [
        "lon", "lng", "long", "longitude", "longitud", "longitudine", "länge", "längengrad", "gpslongitude",
        "decimallongitude",
    ]
    /// A column with one of these in its name does not count degrees north or east.
    private static let otherMeasures: Set<String> = ["s", "south", "w", "west", "rad", "radians"]
    private static let hemispheres: Set<String> = ["n", "north", "s", "south", "e", "east", "w", "west"]

    let delimiter: UInt8
    let names: [String]
    private let line: Int
    /// More than one of either leaves the position in doubt.
    private let latitudes: [Int]
    private let longitudes: [Int]

    /// Returns nil if the row names no latitude and longitude.
    init?(header: ArraySlice<UInt8>, line: Int) {
        for delimiter in Cells.delimiters + [Cells.space] {
            let cells = Cells(header, delimiter: delimiter)
            let words = cells.values.map(Self.words)
            let latitudes = Self.columns(called: Self.latitudeNames, among: words)
            let longitudes = Self.columns(called: Self.longitudeNames, among: words)
            guard cells.fault == nil, !latitudes.isEmpty, !longitudes.isEmpty, latitudes != longitudes else { continue }
            // "lat 47.1 lon 9.5x" is a mistyped position.
            if delimiter == Cells.space, header.contains(where: { (0x30...0x39).contains($0) }) { continue }
            self.delimiter = delimiter
            self.line = line
            self.latitudes = latitudes
            self.longitudes = longitudes
            names = cells.values
            return
        }
        return nil
    }

    var hasBareNames: Bool { (latitudes + longitudes).allSatisfy { Self.words(of: names[$0]).count == 1 } }

    /// Under "lat,lon" alone, a position may be written in any form, as with no header.
    private func plainPosition(in row: ArraySlice<UInt8>, cells: Cells) -> Coordinate? {
        guard names.count == 2, latitudes == [0], longitudes == [1], !cells.values.contains("") else { return nil }
        // Where the comma is a decimal mark, "47,14" is half a position.
        guard delimiter == UInt8(ascii: ",") || cells.values.count > 1 || !cells.values[0].isNumber else { return nil }
        return try? Coordinate(parsing: String(decoding: row, as: UTF8.self))
    }

    func position(in row: ArraySlice<UInt8>, cells: Cells) throws(Failure) -> Coordinate {
        if let point = plainPosition(in: row, cells: cells) { return point }
        let values = cells.values
        guard cells.fault == nil else {
            throw Failure(
                .badData, "A quote does not close at the end of its cell.", remedy: "Close it, or write it twice.")
        }
        let latitude = try only(latitudes, holding: "latitude", name: "lat")
        let longitude = try only(longitudes, holding: "longitude", name: "lon")
        for column in [latitude, longitude] where column >= values.count || values[column].isEmpty {
            throw Failure(
                .badData, "The row has nothing under \(names[column].cited).", remedy: "Fill it in, or remove the row.")
        }
        // A stray delimiter moves the cells after it. Empty ones at the end are harmless, unless a number was split.
        let mayBeSplit = values[latitude].isWholeNumber || values[longitude].isWholeNumber
        if values.count > names.count, mayBeSplit || values[names.count...].contains(where: { !$0.isEmpty }) {
            throw Failure(
                .badData,
                "The row has \(values.count) cells, and the header on line \(line) has \(names.count). "
                    + "Put quotes around a cell that holds \(String(Unicode.Scalar(delimiter)).cited).")
        }
        var halves = [values[latitude], values[longitude]]
        // Loggers and cameras may keep each hemisphere in the next column.
        let next = [latitude + 1, longitude + 1].map { $0 < values.count ? values[$0] : "" }
        if next.allSatisfy({ Self.hemispheres.contains($0.asciiLowercased) }) {
            halves = zip(halves, next).map { $0 + " " + $1 }
        }
        return try Coordinate(latitudeCell: halves[0], longitudeCell: halves[1])
    }

    /// The position in a row with no header: its only two numbers, side by side. Nil if it has fewer.
    static func position(inRow row: ArraySlice<UInt8>) throws(Failure) -> Coordinate? {
        for delimiter in Cells.delimiters {
            let cells = Cells(row, delimiter: delimiter)
            let values = cells.values
            let numbers = values.indices.filter { values[$0].isNumber }
            guard cells.fault == nil, values.count > 2, numbers.count >= 2 else { continue }
            guard numbers.count == 2, numbers[1] == numbers[0] + 1,
                numbers.allSatisfy({ values[$0].contains(".") || values[$0].contains(",") }),
                !values.contains(where: { hemispheres.contains($0.asciiLowercased) })
            else {
                throw Failure(
                    .badData,
                    "\(String(decoding: row, as: UTF8.self).cited) could be read in more than one way. "
                        + "Write only latitude and longitude, or add a header that names the columns lat and lon.")
            }
            return try Coordinate(latitudeCell: values[numbers[0]], longitudeCell: values[numbers[1]])
        }
        return nil
    }

    private func only(_ columns: [Int], holding axis: String, name: String) throws(Failure) -> Int {
        guard columns.count > 1 else { return columns[0] }
        throw Failure(
            .badData,
            "Both \(names[columns[0]].cited) and \(names[columns[1]].cited) on line \(line) could be the \(axis). "
                + "Name just one column \(name).")
    }

    /// "lat" goes before "lat error", and "Latitude (deg)" counts where there is no plainer name.
    private static func columns(called names: Set<String>, among headings: [[String]]) -> [Int] {
        let found = headings.indices.filter { column in
            let words = headings[column]
            return words.contains(where: names.contains)
                && !words.contains { otherMeasures.contains($0) || ($0.isWholeNumber && $0 != "84" && $0 != "4326") }
        }
        let plain = found.filter { headings[$0].count == 1 }
        return plain.isEmpty ? found : plain
    }

    private static func words(of heading: String) -> [String] {
        heading.lowercased().split { !$0.isLetter && !$0.isNumber }.map(String.init)
    }
}

extension Coordinate {
    init(typed text: String) throws(Failure) {
        do throws(CoordinateError) { try self.init(parsing: text) } catch { throw Failure(.usage, error.description) }
    }

    /// Within one cell, a comma can only be a decimal mark.
    fileprivate init(latitudeCell: String, longitudeCell: String) throws(Failure) {
        let text = (latitudeCell + "; " + longitudeCell).utf8.map { $0 == UInt8(ascii: ",") ? UInt8(ascii: ".") : $0 }
        try self.init(typed: String(decoding: text, as: UTF8.self))
    }
}

extension String {
    fileprivate var isNumber: Bool {
        let text = String(String.UnicodeScalarView(digits.filter { $0 != "." && $0 != "," }))
        return text.unicodeScalars.first?.isDigit == true && Double(text) != nil
    }

    fileprivate var isWholeNumber: Bool { !digits.isEmpty && digits.allSatisfy { $0.isDigit } }

    private var digits: Substring.UnicodeScalarView { unicodeScalars.drop { $0 == "-" || $0 == "+" || $0 == "−" } }
}

extension Unicode.Scalar {
    fileprivate var isDigit: Bool { ("0"..."9").contains(self) }
}
