import Geo
import Geocoder
import PinfixLinux
import PinfixText

/// One HTML file that holds a journal, the streets around it, and the code that draws them.
package struct MapPage {
    package static let leafletFolder: String = "/usr/share/javascript/leaflet"

    package var title: String = "pinfix map"
    package var regions: [Region] = []
    /// What the page's `pinfix tag` commands need in order to find the same journal and indexes.
    package var tagFlags: [String] = []
    let geocoder: Geocoder
    private let leafletScript: [UInt8]
    private let leafletStyle: [UInt8]

    package init(geocoder: Geocoder, leafletFolder: String = leafletFolder) throws(Failure) {
        self.geocoder = geocoder
        // Leaflet's own releases call the small script leaflet.js.
        let isDebians = Files.exists(leafletFolder + "/leaflet.min.js")
        leafletScript = try Self.leaflet(leafletFolder + (isDebians ? "/leaflet.min.js" : "/leaflet.js"))
        leafletStyle = try Self.leaflet(leafletFolder + "/leaflet.css")
    }

    package func write(_ journey: Journey, to output: Output) throws(Failure) {
        try journey.write(to: MapWriter(page: self, output: output))
    }

    /// Fills the gaps in page.html, which are marked like `@@data@@`.
    func write(to output: Output, data: () throws(Failure) -> Void) throws(Failure) {
        let scripts = [
            leafletScript, PackageResources.lines_js, PackageResources.pins_js, PackageResources.captions_js,
            PackageResources.page_js,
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

    /// Debian's small script has lost the notice that its licence asks for.
    private static let leafletNotice: String =
        "/* Leaflet, leafletjs.com. (c) Vladimir Agafonkin, (c) CloudMade. BSD 2-Clause licence. */\n"

    /// The file without its link to a source map, which a browser's developer tools would request.
    private static func leaflet(_ path: String) throws(Failure) -> [UInt8] {
        do throws(Failure) {
            let lines = try Files.read(path, limit: 4 << 20).split(separator: 0x0A)
            return lines.filter { !$0.dropFirst(2).starts(with: "# sourceMappingURL".utf8) }.flatMap { $0 + [0x0A] }
        } catch {
            guard error.isMissing else { throw error }
            let advice = "Install it with 'sudo apt install libjs-leaflet', or name its folder with --leaflet."
            throw Failure(.missingInput, "The map needs Leaflet, and \(path.printable) is missing. \(advice)")
        }
    }
}

/// The shell command that moves a tag, in two halves: the page puts the new `LAT,LON` between them.
package struct MoveCommand: Equatable, Sendable {
    package let before: String
    package let after: String

    /// `flags` are the words that lead `pinfix tag` to the map's own journal and indexes.
    package init(tag name: String, flags: [String]) {
        let rest = flags.map { " " + $0.shellWord }.joined()
        let looksLikeFlag = name.utf8.first == UInt8(ascii: "-")
        before = looksLikeFlag ? "pinfix tag --move " : "pinfix tag \(name.shellWord) --move "
        after = looksLikeFlag ? "\(rest) -- \(name.shellWord)" : rest
    }
}
