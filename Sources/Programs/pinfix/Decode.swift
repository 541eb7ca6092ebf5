import Geo
import NMEA
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let decode: Command = Command(
        "decode", summary: "Print the fixes in a log of NMEA or UBX", usage: ["FILE [--summary]"],
        details: """
            Prints one record for each epoch that has a valid position, without an address. \
            The file '-' is standard input.

              pinfix decode walk.nmea --format json
            """,
        options: [
            Option("summary", help: "Print one record that counts the sentences, epochs and fixes, and no fixes.")
        ],
        settings: ["format", "uere", "no-checksum"], leading: ["summary", "format"], operandCount: 1...1, run: decodeLog
    )
}

private func decodeLog(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let settings = try Settings(arguments)
    let printsFixes = !arguments.has("summary")
    let file = try InputFile(arguments.operands[0])
    let decoder = LogDecoder(acceptsMissingChecksums: settings.receiver.acceptsMissingChecksums)
    var log = DecodedLog(format: printsFixes ? settings.format : nil, uere: settings.locator.uere)
    while let chunk = try file.nextChunk() {
        decoder.feed(chunk) { log.take($0) }
        try Console.drain(&log.output, threshold: 1)
    }
    decoder.finish { log.take($0) }
    if !printsFixes { summary(of: decoder.counts, at: log.latestTime).append(to: &log.output, format: settings.format) }
    try Console.drain(&log.output)
    if let failure = decoder.failure(naming: file.path) { throw failure }
    guard decoder.counts.fixes == 0 else { return .done }
    if let refusal = log.refusals.reason {
        Console.warn("\(file.name.printable) gives no fix. \(Problem(refusal).message)")
    } else if printsFixes, Descriptor.standardOutput.isTerminal {
        Console.warn("\(file.name.printable) holds no valid position. Add --summary to count the sentences in it.")
    }
    return .done
}

/// Collects the output and the facts for the summary while a log is decoded.
private struct DecodedLog {
    /// The format in which to print the fixes. It is nil for a summary.
    let format: RecordFormat?
    let uere: Metres
    var output: TextBuffer = TextBuffer()
    var latestTime: Timestamp?
    /// Why positions were refused. It is shown if the log has no fix at all.
    var refusals: RefusalTally = RefusalTally()
    var hasFix: Bool = false

    mutating func take(_ epoch: Epoch) {
        if let time = epoch.time { latestTime = time }
        if !hasFix || format != nil { examine(epoch) }
    }

    /// Reading `epoch.fix` copies the fix. This is a separate function so that a summary can skip it after the first
    /// fix.
    @inline(never) private mutating func examine(_ epoch: Epoch) {
        guard let fix = epoch.fix else { return refusals.note(epoch) }
        hasFix = true
        guard let format else { return }
        Record(decoded: fix, accuracy: fix.accuracy(uere: uere))
            .append(to: &output, format: format)
    }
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
    if counts.ubxFrames > 0 { record["ubx_frames"] = .integer(counts.ubxFrames) }
    return record
}
