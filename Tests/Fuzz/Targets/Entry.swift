import Glibc

private let target: @Sendable (Trial) throws -> Void = {
    let targets: [String: @Sendable (Trial) throws -> Void] = [
        "nmea": fuzzNMEA, "settings": fuzzSettings, "journal": fuzzJournal, "index": fuzzIndex,
        "coordinates": fuzzCoordinates, "control": fuzzControl, "gpsd": fuzzGpsd,
    ]
    // libFuzzer ignores arguments that begin with two hyphens.
    guard let chosen = targets.first(where: { CommandLine.arguments.contains("--" + $0.key) }) else {
        fatalError("run this through scripts/fuzz")
    }
    signal(SIGPIPE, SIG_IGN)
    return chosen.value
}()

/// libFuzzer supplies `main`, and calls this with each input.
@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
    do {
        try target(Trial(Array(UnsafeBufferPointer(start: start, count: count))))
    } catch {
        require(false, "no error is thrown", error)
    }
    return 0
}
