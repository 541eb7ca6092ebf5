import Geo
import Geocoder
import PinfixLinux
import PinfixText

/// One HTML file that holds a journal, the streets around it, and the code that draws them.
package struct MapPage {
    package var title: String = "pinfix map"
    package var regions: [Region] = []
    package var units: Units = .metric
    /// Flags for the `pinfix tag` commands that the page offers, so that they use the same journal and indexes as the
    /// map.
    package var tagFlags: [String] = []
    let geocoder: Geocoder
    private let leaflet: Leaflet

    package init(geocoder: Geocoder, leaflet: Leaflet) {
        self.geocoder = geocoder
        self.leaflet = leaflet
    }

    package func write(_ journey: Journey, to output: Output) throws(Failure) {
        try journey.write(to: MapWriter(page: self, output: output))
    }

    /// Writes page.html, with its placeholders `@@styles@@`, `@@scripts@@` and `@@data@@` filled in.
    func write(to output: Output, data: () throws(Failure) -> Void) throws(Failure) {
        let scripts = [
            leaflet.mapScript, PackageResources.highlight_js, PackageResources.list_js, PackageResources.page_js,
        ]
        for part in PackageResources.page_html.split(separator: UInt8(ascii: "@")) {
            switch String(decoding: part, as: UTF8.self) {
            case "styles":
                for file in [leaflet.mapStyle, PackageResources.page_css] { output.buffer.append(bytes: file[...]) }
            case "scripts":
                for file in scripts { output.buffer.append(bytes: file[...]) }
            case "data": try data()
            default: output.buffer.append(bytes: part)
            }
        }
        try output.finish()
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
