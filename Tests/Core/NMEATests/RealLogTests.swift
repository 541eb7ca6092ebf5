import Foundation
import NMEA
import Testing

private let environment = ProcessInfo.processInfo.environment
private let folder = environment["PINFIX_SHARED"] ?? "\(#filePath)/../../../../../shared"
private let logFolder = URL(fileURLWithPath: folder).standardized.appendingPathComponent("nmea")
private let logs = ((try? FileManager.default.contentsOfDirectory(atPath: logFolder.path)) ?? [])
    .filter { $0.hasSuffix(".log") }.sorted()

/// The end-to-end tests hold each log against its expected fixes; these show that chunking changes nothing.
@Suite(.enabled(if: !logs.isEmpty || environment["PINFIX_STRICT"] != nil, "the receiver logs in ../shared are absent"))
struct RealLogs {
    @Test func arePresent() { #expect(!logs.isEmpty) }

    @Test(arguments: logs)
    func decodeAlikeAtAnyChunkSize(name: String) throws {
        let bytes = Array(try Data(contentsOf: logFolder.appendingPathComponent(name)).prefix(30_000))
        let whole = Decoded(bytes)
        #expect(whole.counts.sentences + whole.counts.missingChecksums > 0)
        for size in [1, 7, 100, 4096] {
            let isSame = Decoded(bytes, chunkSize: size) == whole
            #expect(isSame, "chunks of \(size)")
        }
    }
}
