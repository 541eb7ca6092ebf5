import Geo
import PinfixGpsd
import PinfixRecords

/// The input is what one of gpsd's clients sends, and then what a receiver sends for such clients to be given.
func fuzzGpsd(_ trial: Trial) throws {
    let whole = requests(in: [trial.bytes])
    requireEqual(requests(in: trial.chunks(of: trial.bytes)), whole, "the requests do not depend on the reads")
    var writer = GpsdWriter(device: trial.bytes.prefix(40).text)
    writer.addDevices(at: Timestamp(unixMilliseconds: 0))
    for request in whole ?? [] {
        if case .watch(let watch) = request { writer.add(watch) }
        if case .refused(let reason) = request { writer.addError(reason) }
    }
    for line in writer.bytes.split(separator: 0x0A) { requireJSON(Array(line)) }

    var sentences = SentenceStream()
    for chunk in trial.chunks(of: trial.bytes) { sentences.add(heard: chunk[...], at: .zero) }
    for line in sentences.bytes.split(separator: 0x0A) {
        require(line.last == 0x0D && "$!".utf8.contains(line[line.startIndex]), "only whole sentences pass", line.text)
        requireOneLine(line.dropLast().text)
    }
}

/// Nil if the client is dropped.
private func requests(in chunks: [[UInt8]]) -> [GpsdRequest]? {
    var reader = GpsdRequestReader()
    return try? chunks.flatMap { try reader.read($0[...], at: .zero) }
}
