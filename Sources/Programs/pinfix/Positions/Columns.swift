import Geo
import Geocoder
import PinfixLinux
import PinfixText

/// Which columns of a table hold the latitude and the longitude, according to its header.
struct Columns {
    private static let latitudeNames: Set<String> = [
        "lat", "latitude", "latitud", "latitudine", "breite", "breitengrad", "gpslatitude", "decimallatitude",
    ]
    private static let longitudeNames: Set<String> = [
        "lon", "lng", "long", "longitude", "longitud", "longitudine", "länge", "längengrad", "gpslongitude",
        "decimallongitude",
    ]
    /// A column with one of these words in its name is not used, since its values are not degrees north or east.
    private static let otherMeasures: Set<String> = ["s", "south", "w", "west", "rad", "radians"]
    /// A number in a column's name, as in "lat 2", rules the column out. These two only name the datum WGS 84.
    private static let datumNumbers: Set<String> = ["84", "4326"]
    private static let hemispheres: Set<String> = ["n", "north", "s", "south", "e", "east", "w", "west"]

    let delimiter: UInt8
    let names: [String]
    /// The number of the header's line, for messages.
    private let line: Int
    /// The columns whose names fit. If more than one fits the latitude or the longitude, each row gets an error.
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
            // A line such as "lat 47.1 lon 9.5x" is a mistyped position, not a header.
            if delimiter == Cells.space, header.contains(where: { Unicode.Scalar($0).isDigit }) { continue }
            self.delimiter = delimiter
            self.line = line
            self.latitudes = latitudes
            self.longitudes = longitudes
            names = cells.values
            return
        }
        return nil
    }

    /// Whether the two columns have one-word names such as "lat", and not names such as "Latitude (deg)".
    var hasBareNames: Bool { (latitudes + longitudes).allSatisfy { Self.words(of: names[$0]).count == 1 } }

    /// If the header is just "lat,lon", a row may hold a position in any form that is accepted with no header.
    private func plainPosition(in row: ArraySlice<UInt8>, cells: Cells) -> Coordinate? {
        guard names.count == 2, latitudes == [0], longitudes == [1], !cells.values.contains("") else { return nil }
        // With another delimiter the comma may be a decimal mark. The row "47,14" is then one number, not a position.
        let isOneNumber = cells.values.count == 1 && cells.values[0].isNumber
        if delimiter != UInt8(ascii: ","), isOneNumber { return nil }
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
        // An unquoted delimiter inside a cell shifts all later cells. Extra cells that are empty are usually harmless.
        // But if a coordinate is a whole number, a decimal comma may have split it in two.
        let mayBeSplit = values[latitude].isWholeNumber || values[longitude].isWholeNumber
        let extraCells = values.dropFirst(names.count)
        if !extraCells.isEmpty, mayBeSplit || extraCells.contains(where: { !$0.isEmpty }) {
            throw Failure(
                .badData, "The row has \(values.count) cells, and the header on line \(line) has \(names.count).",
                remedy: "Put quotes around a cell that holds \(String(Unicode.Scalar(delimiter)).cited).")
        }
        // Loggers and cameras may write N or S, and E or W, in the column after each number.
        guard let northOrSouth = Self.hemisphere(after: latitude, in: values),
            let eastOrWest = Self.hemisphere(after: longitude, in: values)
        else { return try Coordinate(latitudeCell: values[latitude], longitudeCell: values[longitude]) }
        return try Coordinate(
            latitudeCell: values[latitude] + " " + northOrSouth, longitudeCell: values[longitude] + " " + eastOrWest)
    }

    private static func hemisphere(after column: Int, in values: [String]) -> String? {
        guard column + 1 < values.count, hemispheres.contains(values[column + 1].asciiLowercased) else { return nil }
        return values[column + 1]
    }

    /// Reads a row of a table that has no header. The row must have exactly two numbers, side by side and with
    /// decimals.
    ///
    /// Returns nil if it has fewer than three cells or fewer than two numbers.
    static func position(inRow row: ArraySlice<UInt8>) throws(Failure) -> Coordinate? {
        for delimiter in Cells.delimiters {
            let cells = Cells(row, delimiter: delimiter)
            let values = cells.values
            guard cells.fault == nil, values.count > 2 else { continue }
            let numbers = values.indices.filter { values[$0].isNumber }
            guard numbers.count >= 2 else { continue }
            let isOnePair = numbers.count == 2 && numbers[1] == numbers[0] + 1
            let hasDecimals = numbers.allSatisfy { values[$0].unicodeScalars.contains { $0 == "." || $0 == "," } }
            let hasHemisphere = values.contains { hemispheres.contains($0.asciiLowercased) }
            guard isOnePair, hasDecimals, !hasHemisphere else {
                throw Failure(
                    .badData, "\(String(decoding: row, as: UTF8.self).cited) could be read in more than one way.",
                    remedy: "Write only latitude and longitude, or add a header that names the columns lat and lon.")
            }
            return try Coordinate(latitudeCell: values[numbers[0]], longitudeCell: values[numbers[1]])
        }
        return nil
    }

    private func only(_ columns: [Int], holding axis: String, name: String) throws(Failure) -> Int {
        guard columns.count > 1 else { return columns[0] }
        throw Failure(
            .badData,
            "Both \(names[columns[0]].cited) and \(names[columns[1]].cited) on line \(line) could be the \(axis).",
            remedy: "Name just one column \(name).")
    }

    /// Finds the columns that have one of `names` among the words of their heading.
    ///
    /// One-word headings are preferred: "lat" wins over "lat error". "Latitude (deg)" is used if there is none.
    private static func columns(called names: Set<String>, among headings: [[String]]) -> [Int] {
        func rulesOut(_ word: String) -> Bool {
            otherMeasures.contains(word) || (word.isWholeNumber && !datumNumbers.contains(word))
        }
        let found = headings.indices.filter { column in
            headings[column].contains(where: names.contains) && !headings[column].contains(where: rulesOut)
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

    /// A comma within one cell can only be a decimal mark, so it is replaced by a point.
    fileprivate init(latitudeCell: String, longitudeCell: String) throws(Failure) {
        let text = (latitudeCell + "; " + longitudeCell).utf8.map { $0 == UInt8(ascii: ",") ? UInt8(ascii: ".") : $0 }
        try self.init(typed: String(decoding: text, as: UTF8.self))
    }
}

extension String {
    /// Whether the text is a number, with any sign, decimal mark and marks between thousands.
    fileprivate var isNumber: Bool {
        let bytes = Substring(withoutSign).utf8.filter { $0 != UInt8(ascii: ".") && $0 != UInt8(ascii: ",") }
        return bytes.first?.isASCIIDigit == true && Double(String(decoding: bytes, as: UTF8.self)) != nil
    }

    fileprivate var isWholeNumber: Bool { !withoutSign.isEmpty && withoutSign.allSatisfy { $0.isDigit } }

    private var withoutSign: Substring.UnicodeScalarView { unicodeScalars.drop { $0 == "-" || $0 == "+" || $0 == "−" } }
}
