import NMEA
import PinfixEngine
import PinfixReceiver
import PinfixRecords
import PinfixSettings

extension Command {
    static let decode: Command = Command(
        "decode", summary: "Print the fixes in a log of NMEA sentences", usage: ["FILE [--summary]"],
        details: """
            Prints one record for each epoch that has a valid position, without an address. \
            The file '-' is standard input.

              pinfix decode walk.nmea --format json
            """,
        options: [Option("summary", help: "Print one record of counts instead.")],
        settings: ["format", "uere", "no-checksum"], operandCount: 1...1, run: decodeLog)
}

private func decodeLog(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let settings = try Settings(arguments)
    let format = settings.format
    let uere = settings.locator.uere
    let printsFixes = !arguments.has("summary")
    let file = try InputFile(arguments.operands[0])
    let decoder = LogDecoder(acceptsMissingChecksums: settings.receiver.acceptsMissingChecksums)
    var output = TextBuffer()
    var latestTime: Timestamp?
    // Only a log with no fix at all is explained.
    var refusals: RefusalTally? = RefusalTally()

    func take(_ epoch: Epoch) {
        latestTime = epoch.time ?? latestTime
        if case .some = epoch.fix { refusals = nil } else { refusals?.note(epoch) }
        guard printsFixes, let fix = epoch.fix else { return }
        Record(event: "fix", fix: fix, accuracy: fix.accuracy(uere: uere), address: nil)
            .append(to: &output, format: format)
    }

    while let chunk = try file.nextChunk() {
        decoder.feed(chunk, onEpoch: take)
        try Console.drain(&output, threshold: 1)
    }
    decoder.finish(onEpoch: take)
    if !printsFixes { summary(of: decoder.counts, at: latestTime).append(to: &output, format: format) }
    try Console.drain(&output)
    if let failure = decoder.failure(naming: file.path) { throw failure }
    if let refusal = refusals?.reason {
        Console.warn("\(file.name.printable) gives no fix. \(Problem(refusal).message)")
    } else if printsFixes, decoder.counts.fixes == 0, Descriptor.standardOutput.isTerminal {
        Console.warn("\(file.name.printable) holds no valid position. --summary shows what it does hold.")
    }
    return .done
}

private func summary(of counts: EpochDecoder.Counts, at time: Timestamp?) -> Record {
    var record = Record(
        time: time ?? Timestamp(unixMilliseconds: Clocks.wall.components.seconds * 1000), event: "summary")
    record["sentences"] = .integer(counts.sentences)
    record["bad_checksums"] = .integer(counts.badChecksums)
    record["epochs"] = .integer(counts.epochs)
    record["fixes"] = .integer(counts.fixes)
    record["most_satellites_heard"] = .integer(counts.mostSatellitesHeard)
    record["skipped"] = .integer(counts.skipped)
    record["missing_checksums"] = .integer(counts.missingChecksums)
    return record
}
