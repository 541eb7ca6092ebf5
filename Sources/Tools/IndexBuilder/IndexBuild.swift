import Geocoder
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

    /// `report` hears now and then which share of the work is done.
    package func run(report: @escaping (Double) -> Void = { _ in }) throws(Failure) -> IndexHeader {
        // The scratch files go beside the output, since /tmp is often held in memory.
        let scratch = Scratch(folder: Files.folder(of: output), memoryLimit: memoryLimit)
        let progress = BuildProgress(scratch: scratch, output: output, report: report)
        var header = IndexHeader()
        header.source = Files.name(of: input)
        header.language = language
        let extract = try read(into: &header, scratch: scratch, progress: progress)
        let features = FeatureSink(area: area, scratch: scratch)
        var assembler = Assembler(extract, into: features, scratch: scratch, progress: progress)
        try assembler.run()
        try progress.checkDisk()
        guard features.hasContent else { throw emptiness }
        header.bounds = clipped(features.bounds)
        let draft = try writing { () throws(Errno) in try Replacement(of: output) }
        let pages = PageWriter(draft.file, buildID: features.digest, scratch: scratch)
        var records = features.records.drain()
        var samples = Samples(tree: TreeWriter(pages: pages, translations: extract.translations))
        for layer in Layer.allCases where layer != .samples {
            let isAddress = layer == .houses || layer == .interpolations
            let tree = TreeWriter(pages: pages, translations: isAddress ? extract.translations : nil)
            while let key = records.key, key >> 56 == layer.rawValue {
                try progress.step(.writing, of: features.records.count)
                tree.add(records.payload)
                if layer == .houses { samples.consider(records.payload) }
                records.advance()
            }
            header[layer] = tree.finish()
        }
        header[.samples] = samples.tree.finish()
        pages.finish(&header)
        try progress.checkDisk()
        try writing { () throws(Errno) in try draft.commit() }
        return header
    }

    private func read(into header: inout IndexHeader, scratch: Scratch, progress: BuildProgress) throws(Failure)
        -> Extract
    {
        let map = try MapFile(path: input)
        removeAbandonedDrafts()
        // Learn now, not in an hour, that the output cannot be written.
        _ = try writing { () throws(Errno) in try Replacement(of: output) }
        header.dataTime = map.dataTime
        return try Extract(map, language: language, scratch: scratch, progress: progress)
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

    private func writing<Result>(_ work: () throws(Errno) -> Result) throws(Failure) -> Result {
        do throws(Errno) {
            return try work()
        } catch {
            throw error.writing(output)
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

    private var emptiness: Failure {
        let problem = "\(input.printable) has no addresses, named streets or places"
        guard area != nil else { return Failure(.badData, "\(problem). Choose an extract that covers your area.") }
        return Failure(.badData, "\(problem) inside --bbox. Check its order: WEST,SOUTH,EAST,NORTH, longitude first.")
    }
}
