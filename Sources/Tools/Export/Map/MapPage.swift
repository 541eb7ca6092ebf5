import Geo
import Geocoder
import PinfixLinux
import PinfixText

/// One HTML file that holds a journal, the streets around it, and the code that draws them.
package struct MapPage {
    package static let leafletFolder: String = "/usr/share/javascript/leaflet"

    package var title: String = "pinfix map"
    package var regions: [Region] = []
    package var units: Units = .metric
    /// Flags for the `pinfix tag` commands that the page offers, so that they use the same journal and indexes as the
    /// map.
    package var tagFlags: [String] = []
    let geocoder: Geocoder
    private let leafletScript: [UInt8]
    private let leafletStyle: [UInt8]

    package init(geocoder: Geocoder, leafletFolder: String = leafletFolder) throws(Failure) {
        self.geocoder = geocoder
        // Debian calls the minified script leaflet.min.js. Leaflet's own releases call it leaflet.js.
        let isDebians = Files.exists(leafletFolder + "/leaflet.min.js")
        leafletScript = try Self.leaflet(leafletFolder + (isDebians ? "/leaflet.min.js" : "/leaflet.js"))
        leafletStyle = try Self.leaflet(leafletFolder + "/leaflet.css")
    }

    package func write(_ journey: Journey, to output: Output) throws(Failure) {
        try journey.write(to: MapWriter(page: self, output: output))
    }

    /// Writes page.html, with its placeholders `@@styles@@`, `@@scripts@@` and `@@data@@` filled in.
    func write(to output: Output, data: () throws(Failure) -> Void) throws(Failure) {
        let scripts = [
            leafletScript, PackageResources.words_js, PackageResources.lines_js, PackageResources.pins_js,
            PackageResources.captions_js, PackageResources.logbook_js, PackageResources.highlight_js,
            PackageResources.list_js, PackageResources.page_js,
        ]
        for part in PackageResources.page_html.split(separator: UInt8(ascii: "@")) {
            switch String(decoding: part, as: UTF8.self) {
            case "styles":
                for file in [leafletStyle, PackageResources.page_css] { output.buffer.append(bytes: file[...]) }
            case "scripts":
                output.buffer.append(Self.leafletNotice)
                for file in scripts { output.buffer.append(bytes: file[...]) }
            case "data": try data()
            default: output.buffer.append(bytes: part)
            }
        }
        try output.finish()
    }

    /// Leaflet's licence requires this notice, and Debian's minified script does not contain it.
    private static let leafletNotice: String =
        "/* Leaflet, leafletjs.com. (c) Vladimir Agafonkin, (c) CloudMade. BSD 2-Clause licence. */\n"

    /// Reads one of Leaflet's files, without the comment that links to its source map. A browser's developer tools
    /// would follow that link, and the page must make no request.
    private static func leaflet(_ path: String) throws(Failure) -> [UInt8] {
        guard Files.exists(path) else {
            throw Failure(
                .missingInput, "The map needs Leaflet, and \(path.printable) is missing.",
                remedy: "Install it with 'sudo apt install libjs-leaflet', or name its folder with --leaflet.")
        }
        let lineEnd = UInt8(ascii: "\n")
        let lines = try Files.read(path, limit: 4 << 20).split(separator: lineEnd)
        // The comment starts with // in a script, and with /* in a style sheet.
        let kept = lines.filter { !$0.dropFirst("//".utf8.count).starts(with: "# sourceMappingURL".utf8) }
        return kept.flatMap { $0 + [lineEnd] }
    }
}

/// The shell command that moves a tag, in two halves: the page puts the new `LAT,LON` between them.
package struct MoveCommand: Equatable, Sendable {
    package let before: String
    package let after: String

    /// `flags` are added to the command. They name the journal and the indexes that the map was made from.
    package init(tag name: String, flags: [String]) {
        let rest = flags.map { " " + $0.shellWord }.joined()
        let looksLikeFlag = name.utf8.first == UInt8(ascii: "-")
        before = looksLikeFlag ? "pinfix tag --move " : "pinfix tag \(name.shellWord) --move "
        after = looksLikeFlag ? "\(rest) -- \(name.shellWord)" : rest
    }
}
