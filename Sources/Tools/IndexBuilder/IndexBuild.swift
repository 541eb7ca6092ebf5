import Geocoder
import Glibc
import PinfixLinux
import PinfixText

/// Turns an OpenStreetMap file into an index. Whatever goes wrong, an index already at `output` stays as it was.
package struct IndexBuild {
    package var input: String
    package var output: String
    /// Keeps only what touches this box.
    package var area: Box?
    /// Prefers names in this language, such as "en".
    package var language: String?
    /// Bytes of records that each of the build's sorters holds in memory. At most five are full at once.
    package var memoryLimit: Int = 16 << 20

    package init(input: String, output: String) {
        self.input = input
        self.output = output
    }

    /// `report` hears now and then which share of the work is done. The warning says what the index lacks.
    package func run(
        report: @escaping (Double) -> Void = { _ in }
    ) throws(Failure) -> (header: IndexHeader, warning: String?) {
        let context = BuildContext(self, report: report)
        var header = IndexHeader()
        header.source = Files.name(of: input)
        header.language = language
        let extract = try read(into: &header, context: context)
        let features = FeatureSink(context)
        var assembler = Assembler(extract, into: features, context: context)
        try assembler.run()
        try context.checkDisk()
        let warning = assembler.missingNodes.warning
        guard features.hasContent else { throw nothingToIndex(warning: warning) }
        header.bounds = clipped(features.bounds)
        let draft = try Replacement(of: output)
        let pages = PageWriter(draft.file.descriptor, buildID: features.digest, context: context)
        var records = features.records.drain()
        var samples = Samples(tree: TreeWriter(.samples, pages: pages, translations: extract.translations))
        for layer in Layer.allCases where layer != .samples {
            let isAddress = layer == .houses || layer == .interpolations
            let tree = TreeWriter(layer, pages: pages, translations: isAddress ? extract.translations : nil)
            while let key = records.key, key >> 56 == layer.rawValue {
                try context.step(.writing, of: features.records.count)
                tree.add(records.payload)
                if layer == .houses { samples.consider(records.payload) }
                records.advance()
            }
            header[layer] = tree.finish()
        }
        header[.samples] = samples.tree.finish()
        pages.finish(&header)
        try context.checkDisk()
        try draft.commit()
        return (header, warning)
    }

    private func read(into header: inout IndexHeader, context: BuildContext) throws(Failure) -> Extract {
        let map = try MapFile(path: input)
        removeAbandonedDrafts()
        // Learn now, not in an hour, that the output cannot be written.
        _ = try Replacement(of: output)
        header.dataTime = map.dataTime
        return try Extract(map, context: context)
    }

    /// A build that was killed while writing leaves ".NAME.PID.part", which may be hundreds of megabytes.
    private func removeAbandonedDrafts() {
        let folder = Files.folder(of: output)
        let start = ".\(Files.name(of: output))."
        for name in (try? Files.names(in: folder)) ?? [] where name.hasPrefix(start) && name.hasSuffix(".part") {
            guard let process = Int(name.dropFirst(start.count).dropLast(5)), !Files.exists("/proc/\(process)") else {
                continue
            }
            try? Files.remove(folder + "/" + name)
        }
    }

    private func clipped(_ bounds: Box) -> Box {
        guard let area, area.east <= GridPoint.halfTurn, bounds.touches(area), bounds.west <= area.east,
            area.west <= bounds.east
        else { return bounds }
        return Box(
            west: max(bounds.west, area.west), south: max(bounds.south, area.south), east: min(bounds.east, area.east),
            north: min(bounds.north, area.north))
    }

    private func nothingToIndex(warning: String?) -> Failure {
        let problem = "\(input.printable) has no addresses, named streets or places"
        let advice = warning ?? "Choose an extract that covers your area."
        guard area != nil else { return Failure(.badData, "\(problem). \(advice)") }
        return Failure(
            .badData, problem, remedy: "inside --bbox. Check its order: WEST,SOUTH,EAST,NORTH, longitude first.")
    }
}

/// What the stages of one build share: scratch files, the count of their steps, and the first failure of the disk.
final class BuildContext {
    enum Stage: Int {
        case reading, selecting, locating, shaping, joining, writing

        /// Each stage's usual share of the time.
        static let shares: [Double] = [0.3, 0.13, 0.24, 0.15, 0.03, 0.15]
    }

    let build: IndexBuild
    private let report: (Double) -> Void
    private(set) var error: Errno?
    @exclusivity(unchecked) private var stage: Stage = .reading
    @exclusivity(unchecked) private var steps: Int = 0

    init(_ build: IndexBuild, report: @escaping (Double) -> Void) {
        self.build = build
        self.report = report
    }

    /// Does `work` unless the disk has failed before. A failure ends the build at the next `checkDisk`.
    func attempt(_ work: () throws(Errno) -> Void) {
        do throws(Errno) { if error == nil { try work() } } catch { self.error = error }
    }

    func checkDisk() throws(Failure) { if let error { throw error.writing(build.output) } }

    /// It lies beside the output, since /tmp is often held in memory, and has no name, so it is never left behind.
    func makeScratchFile() throws(Errno) -> Descriptor {
        var name = Array((Files.folder(of: build.output) + "/.pinfix-scratch-XXXXXX").utf8CString)
        let file = Descriptor(owning: try systemCall { mkstemp(&name) })
        unlink(name)
        return file
    }

    @inline(__always) func step(_ stage: Stage, of total: Int) throws(Failure) {
        try step(stage) { Double(steps) / Double(max(total, 1)) }
    }

    @inline(__always) func step(_ current: Stage, share: () -> Double) throws(Failure) {
        if current != stage {
            stage = current
            steps = 0
        }
        if steps & 1023 == 0 {
            try checkDisk()
            report(Stage.shares[..<stage.rawValue].reduce(0, +) + Stage.shares[stage.rawValue] * min(share(), 1))
        }
        steps &+= 1
    }
}
