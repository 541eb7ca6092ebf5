import PinfixAddressIndex
import PinfixLinux
import PinfixText

/// Turns an OpenStreetMap file into an index. Whatever goes wrong, an index already at `output` stays as it was.
package struct IndexBuild {
    package var input: String
    package var output: String
    /// If set, only features that touch this box are kept.
    package var area: Box?
    /// If set, names in this language are preferred, such as "en".
    package var language: String?
    /// How many bytes of records each sorter holds in memory. At most five are full at once.
    package var memoryLimit: Int = 16 << 20

    package init(input: String, output: String) {
        self.input = input
        self.output = output
    }

    /// `report` is called now and then with the share of the work that is done, from 0 to 1.
    ///
    /// The returned warning says what the index lacks, if the extract was incomplete.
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
        let pages = PageWriter(draft.file, buildID: features.digest, context: context)
        try writeTrees(of: features, translations: extract.translations, to: pages, header: &header, context: context)
        pages.finish(&header)
        try context.checkDisk()
        try draft.commit()
        return (header, warning)
    }

    private func writeTrees(
        of features: FeatureSink, translations: Translations, to pages: PageWriter, header: inout IndexHeader,
        context: BuildContext
    ) throws(Failure) {
        var records = features.records.drain()
        var samples = Samples(tree: TreeWriter(.samples, pages: pages, translations: translations))
        for layer in Layer.allCases where layer != .samples {
            // Other features were given their translated names when the extract was read.
            let isAddress = layer == .houses || layer == .interpolations
            let tree = TreeWriter(layer, pages: pages, translations: isAddress ? translations : nil)
            while let key = records.key, key >> FeatureSink.layerShift == layer.rawValue {
                try context.step(.writing, of: features.records.count)
                if layer != .buildings || features.isNearHouse(records.payload) { tree.add(records.payload) }
                if layer == .houses { samples.consider(records.payload) }
                records.advance()
            }
            header[layer] = tree.finish()
        }
        header[.samples] = samples.tree.finish()
    }

    private func read(into header: inout IndexHeader, context: BuildContext) throws(Failure) -> Extract {
        let file = try ExtractFile(path: input)
        // Check now that the output can be written, so that a long build does not fail at its very end. This also
        // removes the draft of a build that was killed, which may take hundreds of megabytes.
        _ = try Replacement(of: output)
        header.dataTime = file.dataTime
        return try Extract(file, context: context)
    }

    /// Cuts `bounds` down to the chosen area. They are left as they are if the two meet across the 180th meridian.
    private func clipped(_ bounds: Box) -> Box {
        guard let area, area.east <= GridPoint.halfTurn, bounds.touches(area), bounds.west <= area.east,
            area.west <= bounds.east
        else { return bounds }
        return Box(
            west: max(bounds.west, area.west), south: max(bounds.south, area.south), east: min(bounds.east, area.east),
            north: min(bounds.north, area.north))
    }

    private func nothingToIndex(warning: String?) -> Failure {
        let cause = "\(input.printable) has no addresses, named streets or places"
        guard area != nil else {
            return Failure(.badData, cause + ".", remedy: warning ?? "Choose an extract that covers your area.")
        }
        return Failure(
            .badData, cause + " inside --bbox.", remedy: "Check its order: WEST,SOUTH,EAST,NORTH, longitude first.")
    }
}
