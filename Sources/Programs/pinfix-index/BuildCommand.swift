import Geo
import Geocoder
import PinfixIndexBuilder
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

extension Command {
    static let build: Command = Command(
        "build", summary: "Turn an OpenStreetMap extract into an address index", usage: ["MAP [-o INDEX]"],
        details: """
            MAP is an .osm.pbf, .osm, .osm.gz or .osm.bz2 file. An index that is already there is replaced only once \
            the new one is complete, and a running service picks it up. Scratch files go beside the index.
             pinfix index build liechtenstein-latest.osm.pbf
             pinfix index build switzerland-latest.osm.pbf --bbox 8.4,47.3,8.7,47.5 -o zurich.pinfix
            """,
        options: [
            Option(
                "output", letter: "o", .named("PATH"),
                help: "The index, or a folder for it. The default is the folder that the index setting names."),
            Option("bbox", .named("WEST,SOUTH,EAST,NORTH"), help: "Keep only this area, in degrees."),
            Option("language", .named("CODE"), help: "Prefer names in this language, such as en."),
        ],
        operandCount: 1...1
    ) { arguments throws(Failure) in
        Drafts.removeOnInterruption()
        let input = arguments.operands[0]
        var place = arguments.value("output") ?? Geocoder.defaultFolder
        if !arguments.has("output"), let configured = try Settings(arguments).indexPaths.first { place = configured }
        var build = IndexBuild(input: input, output: try indexPath(for: input, at: place))
        if let text = arguments.value("bbox") { build.area = try box(parsing: text) }
        if let text = arguments.value("language") { build.language = try language(parsing: text) }
        let bar = ProgressBar()
        defer { bar.clear() }
        let (header, warning) = try build.run(report: bar.show)
        bar.clear()
        if let warning { Console.warn(warning) }
        try Console.print(
            "Wrote \(build.output.printable): \(header.summary), in \(bar.elapsed.spelled(decimals: 1)) s.")
        return .done
    }
}

/// `place` itself, or a file in it that is named after the map.
private func indexPath(for input: String, at place: String) throws(Failure) -> String {
    guard !place.isEmpty, place != "-" else { throw Failure(.usage, "--output takes a file or a folder.") }
    var path = place
    if place.hasSuffix("/") || place == Geocoder.defaultFolder || (try? Files.status(place))?.kind == .directory {
        if Files.exists(input) { try Files.makeFolder(place) }
        var stem = Files.name(of: input)
        for ending in [".gz", ".bz2", ".pbf", ".xml", ".osm"] where stem.asciiLowercased.hasSuffix(ending) {
            stem.removeLast(ending.count)
        }
        // A name that begins with a dot would hide the index from lookups.
        let visible = stem.drop { $0 == "." }
        path += (place.hasSuffix("/") ? "" : "/") + (visible.isEmpty ? "map" : visible) + IndexFormat.fileExtension
    }
    if let target = Files.resolved(path), target == Files.resolved(input) {
        throw Failure(.usage, "The index would replace the map \(input.printable).", remedy: "Give it another name.")
    }
    try JournalFiles.refuseToReplace(path)
    return path
}

private func box(parsing text: String) throws(Failure) -> Box {
    let numbers = text.words.map { Double($0) ?? .nan }
    guard numbers.count == 4, let low = Coordinate(latitude: numbers[1], longitude: numbers[0]),
        let high = Coordinate(latitude: numbers[3], longitude: numbers[2]), low.latitude < high.latitude,
        low.longitude != high.longitude
    else {
        throw Failure(
            .usage, "--bbox takes WEST,SOUTH,EAST,NORTH in degrees, such as 9.4,47.1,9.6,47.2, not \(text.cited).")
    }
    return Box(southWest: low, northEast: high)
}

private func language(parsing text: String) throws(Failure) -> String {
    let code = text.trimmed
    let head = code.prefix { $0.isASCII && $0.isLetter }
    let tail = code.dropFirst(head.count)
    guard (2...3).contains(head.count), tail.count < 16, tail.isEmpty || tail.first == "-" || tail.first == "_" else {
        throw Failure(.usage, "--language takes a code such as en, de or zh-Hans, not \(text.cited).")
    }
    return head.asciiLowercased + tail
}

/// A bar with the time left, on standard error. Where that is no terminal, a line every half minute.
final class ProgressBar {
    private let start: Duration = Clocks.monotonic
    private let isTerminal: Bool = Descriptor.standardError.isTerminal
    private var lastShown: Double?

    /// In seconds.
    var elapsed: Double { (Clocks.monotonic - start).inSeconds }

    func show(_ share: Double) {
        let now = elapsed
        guard isTerminal ? lastShown.map({ now - $0 >= 0.1 }) ?? true : now - (lastShown ?? 0) >= 30 else { return }
        lastShown = now
        let left = share < 0.005 ? "time left unknown" : Self.spelled(seconds: now * (1 - share) / share) + " left"
        let status = "\(Int(share * 100))%, \(left)"
        guard isTerminal else { return Console.warn(status) }
        let columns = Descriptor.standardError.terminalSize?.columns ?? 0
        let width = columns == 0 ? 40 : min(max(columns - 28, 0), 40)
        let filled = min(Int(share * Double(width)), width)
        let bar = String(repeating: "#", count: filled) + String(repeating: "-", count: width - filled)
        try? Descriptor.standardError.write("\r[\(bar)] \(status)\u{1B}[K")
    }

    func clear() {
        if isTerminal, lastShown != nil { try? Descriptor.standardError.write("\r\u{1B}[K") }
        lastShown = nil
    }

    private static func spelled(seconds: Double) -> String {
        let whole = Int(seconds.rounded(.up))
        let minutes = (whole + 30) / 60
        return whole < 90 ? "\(whole) s" : minutes < 90 ? "\(minutes) min" : "\(minutes / 60) h \(minutes % 60) min"
    }
}
