import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixText

// Turns what the user typed for --output, --bbox and --language into the settings of a build.
extension IndexBuild {
    /// Returns the path of the index for the extract at `input`. `place` is either that path or a folder.
    ///
    /// In a folder, the index is named after the extract. The folder is created if it is missing.
    package static func outputPath(for input: String, at place: String) throws(Failure) -> String {
        guard !place.isEmpty, place != "-" else { throw Failure(.usage, "--output takes a file or a folder.") }
        var path = place
        if place.hasSuffix("/") || place == Geocoder.defaultFolder || (try? Files.status(place))?.kind == .directory {
            // If the extract is missing, the build will fail, and should not leave a new folder behind.
            if Files.exists(input) { try Files.makeFolder(place) }
            if !place.hasSuffix("/") { path += "/" }
            path += indexName(forExtract: Files.name(of: input))
        }
        if let target = Files.resolved(path), target == Files.resolved(input) {
            throw Failure(
                .usage, "The index would replace the extract \(input.printable).", remedy: "Give it another name.")
        }
        return path
    }

    package static func area(parsing text: String) throws(Failure) -> Box {
        let numbers = text.words.enumerated().map { position, word in
            Degrees(parsing: word, along: position.isMultiple(of: 2) ? .longitude : .latitude)?.value ?? .nan
        }
        guard numbers.count == 4, let southWest = Coordinate(latitude: numbers[1], longitude: numbers[0]),
            let northEast = Coordinate(latitude: numbers[3], longitude: numbers[2]),
            southWest.latitude < northEast.latitude, southWest.longitude != northEast.longitude
        else {
            throw Failure(
                .usage, "--bbox takes WEST,SOUTH,EAST,NORTH in degrees, such as 9.4,47.1,9.6,47.2, not \(text.cited).")
        }
        return Box(southWest: southWest, northEast: northEast)
    }

    /// Accepts two or three letters, which may be followed by a variant such as "-Hans" or "_pinyin".
    package static func language(parsing text: String) throws(Failure) -> String {
        let longestVariant = 15
        let code = text.trimmed
        let letters = code.prefix { $0.isASCII && $0.isLetter }
        let variant = code.dropFirst(letters.count)
        let hasValidVariant = variant.isEmpty || variant.first == "-" || variant.first == "_"
        guard (2...3).contains(letters.count), hasValidVariant, variant.count <= longestVariant else {
            throw Failure(.usage, "--language takes a code such as en, de or zh-Hans, not \(text.cited).")
        }
        return letters.asciiLowercased + variant
    }

    /// Turns "andorra.osm.pbf" into "andorra.pinfix".
    private static func indexName(forExtract name: String) -> String {
        var stem = name
        for ending in [".gz", ".bz2", ".pbf", ".xml", ".osm"] where stem.asciiLowercased.hasSuffix(ending) {
            stem.removeLast(ending.count)
        }
        // A name that begins with a dot would hide the index from lookups.
        let visible = stem.drop { $0 == "." }
        return (visible.isEmpty ? "map" : visible) + IndexFormat.fileExtension
    }
}
