import PinfixLinux
import PinfixText

/// The system's copy of Leaflet, and with it the part of the map's own code that the exported and the live page share.
package struct Leaflet: Sendable {
    package static let defaultFolder: String = "/usr/share/javascript/leaflet"
    /// Leaflet's licence requires this notice, and Debian's minified script does not contain it.
    private static let notice: String =
        "/* Leaflet, leafletjs.com. (c) Vladimir Agafonkin, (c) CloudMade. BSD 2-Clause licence. */\n"

    package let mapScript: [UInt8]
    package let mapStyle: [UInt8]

    package init(folder: String = defaultFolder) throws(Failure) {
        // Debian calls the minified script leaflet.min.js. Leaflet's own releases call it leaflet.js.
        let isDebians = Files.exists(folder + "/leaflet.min.js")
        let scripts = [
            Array(Self.notice.utf8), try Self.read(folder + (isDebians ? "/leaflet.min.js" : "/leaflet.js")),
            PackageResources.words_js, PackageResources.lines_js, PackageResources.basemap_js, PackageResources.pins_js,
            PackageResources.captions_js, PackageResources.logbook_js,
        ]
        mapScript = Array(scripts.joined())
        mapStyle = try Self.read(folder + "/leaflet.css") + PackageResources.map_css
    }

    /// Reads one of Leaflet's files, without the comment that links to its source map. A browser's developer tools
    /// would follow that link, and the page must make no request.
    private static func read(_ path: String) throws(Failure) -> [UInt8] {
        guard Files.exists(path) else {
            throw Failure(
                .missingInput, "The map page needs Leaflet, and \(path.printable) is missing.",
                remedy: "Install it with 'sudo apt install libjs-leaflet', or name its folder with --leaflet.")
        }
        let lineEnd = UInt8(ascii: "\n")
        let lines = try Files.read(path, limit: 4 << 20).split(separator: lineEnd)
        // The comment starts with // in a script, and with /* in a style sheet.
        let kept = lines.filter { !$0.dropFirst("//".utf8.count).starts(with: "# sourceMappingURL".utf8) }
        return kept.flatMap { $0 + [lineEnd] }
    }
}
