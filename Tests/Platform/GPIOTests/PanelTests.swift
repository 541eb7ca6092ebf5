import Foundation
import PinfixBoards
import PinfixLinux
import Testing

@testable import PinfixGPIO

/// Stands in for a chip. The tests in Tests/Board drive the real kernel interface.
private final class Bench: PinSource {
    var levels: [String: Bool] = [:]
    var held: Set<String> = []
    var busy: Set<String> = []
    var isGone = false
    var isDown = false
    var edges: [(isActive: Bool, age: Duration)] = []

    final class Pin: OutputPin, InputPin {
        let bench: Bench
        let name: String
        let descriptor: CInt = 42

        init(_ bench: Bench, _ connection: Connection) throws(Failure) {
            if bench.busy.contains(connection.setting) { throw Failure(.unavailable, "Busy.") }
            (self.bench, name) = (bench, connection.setting)
            bench.held.insert(name)
        }

        deinit { bench.held.remove(name) }

        func set(_ isActive: Bool) throws(Errno) {
            if bench.isGone { throw Errno(ENODEV) }
            bench.levels[name] = isActive
        }

        func isActive() -> Bool { bench.isDown }

        func nextEdge() throws(Errno) -> (isActive: Bool, age: Duration)? {
            if bench.isGone { throw Errno(ENODEV) }
            return bench.edges.isEmpty ? nil : bench.edges.removeFirst()
        }
    }

    var lit: [String] { levels.filter(\.value).keys.sorted() }

    func output(for connection: Connection) throws(Failure) -> any OutputPin { try Pin(self, connection) }
    func input(for connection: Connection) throws(Failure) -> any InputPin { try Pin(self, connection) }
}

@Test func thePanelBlinksAndKeepsItsRhythm() {
    let bench = Bench()
    let panel = Panel(wiring(), source: bench)
    #expect(panel.blink(at: at(0)) == nil)
    panel.show(.searching, at: at(0))
    panel.show(.searching, at: at(300))
    #expect(panel.blink(at: at(300)) == at(500) && bench.lit == ["led"])
    #expect(panel.blink(at: at(500)) == at(1000) && bench.lit == [])
}

@Test(arguments: [
    (Indication.searching, ["led-searching"]), (.done(missedAccuracy: false), ["led-done"]), (.tracking, ["led-done"]),
    (.error(code: .journal), ["led-error"]), (.idle, []),
])
func eachStateLightsOnlyItsOwnLED(indication: Indication, lit: [String]) {
    let bench = Bench()
    let panel = Panel(
        wiring { ($0.ledSearching, $0.ledDone, $0.ledError) = (gpio(4), gpio(5), gpio(6)) }, source: bench)
    panel.show(.done(missedAccuracy: true), at: at(0))
    panel.show(indication, at: at(10))
    #expect(bench.lit == lit)
}

@Test func anAcknowledgementFlickersAndEnds() {
    let bench = Bench()
    let panel = Panel(wiring(), source: bench)
    panel.acknowledge(at: at(0))
    var flashes = bench.lit.count
    var next = panel.blink(at: at(0))
    while let due = next {
        next = panel.blink(at: due)
        flashes += bench.lit.count
    }
    #expect(flashes == 9 && bench.lit == [])
}

@Test func aBusyLineIsReportedAndTakenUpLater() {
    let bench = Bench()
    bench.busy = ["led", "power-line"]
    let panel = Panel(wiring { $0.powerLine = gpio(22) }, source: bench)
    panel.show(.done(missedAccuracy: false), at: at(0))
    panel.setReceiverPower(true)
    #expect(panel.problems.last == "'led' (pi:17) is not in use. Busy.")
    #expect(panel.hasMissingLines && panel.descriptor == 42 && panel.blink(at: at(0)) == nil)
    bench.busy = []
    panel.retryMissingLines(at: at(10))
    #expect(panel.problems == [] && bench.lit == ["led", "power-line"])
}

@Test func theBuzzerIsSteadyWhateverTheLEDDoesAndIsOffAfterARelease() {
    let bench = Bench()
    bench.busy = ["buzzer"]
    let panel = Panel(wiring { $0.buzzer = gpio(22) }, source: bench)
    panel.setBuzzer(true)
    bench.busy = []
    panel.retryMissingLines(at: at(0))
    panel.show(.alarm, at: at(0))
    for time in stride(from: 0, to: 1000, by: 125) {
        _ = panel.blink(at: at(time))
        #expect(bench.lit.contains("buzzer"))
    }
    panel.release()
    #expect(bench.lit == [] && bench.held == [])
}

@Test func aBuzzerOnTheLineOfAnLEDWakesNobody() {
    var settings = PanelSettings()
    settings.buzzer = gpio(22)
    #expect(settings.hasBuzzer)
    settings.led = gpio(22)
    #expect(!settings.hasBuzzer && Wiring(settings, defaults: nil).conflicts.first?.hasPrefix("'buzzer'") == true)
}

@Test func pressesMadeWhileNobodyLookedAllCount() {
    let bench = Bench()
    let panel = Panel(wiring(), source: bench)
    bench.edges = [(true, .seconds(3)), (false, .seconds(2)), (true, .milliseconds(500)), (false, .zero)]
    #expect(panel.advance(to: at(0), buttonReadable: true) == .press)
    #expect(panel.advance(to: at(0), buttonReadable: true) == nil)
    #expect(panel.deadline == at(30))
    #expect(panel.advance(to: at(30), buttonReadable: false) == .press)
}

@Test func aChipThatVanishesIsDroppedRatherThanPolledForEver() {
    let bench = Bench()
    let panel = Panel(wiring(), source: bench)
    bench.isGone = true
    panel.show(.searching, at: at(0))
    #expect(panel.advance(to: at(1), buttonReadable: true) == nil)
    #expect(panel.descriptor == nil && panel.deadline == nil && panel.problems.count == 2 && bench.held == [])
}

@Test func releasePutsTheLEDsOutAndFreesTheLines() {
    let bench = Bench()
    let panel = Panel(wiring(), source: bench)
    panel.show(.searching, at: at(0))
    panel.release()
    #expect(bench.levels == ["led": false] && bench.held == [] && panel.blink(at: at(0)) == nil)
}

@Test(arguments: [
    (nil, "No GPIO chip is known"), ("no-such-label", "'led' (no-such-label:17)"), ("/dev/null", "not a GPIO chip"),
    ("/no/such/chip", "no such file"),
])
func libgpiodsRefusalsAreExplained(chip: String?, words: String) {
    var settings = PanelSettings()
    (settings.led, settings.gpioChip) = (gpio(17), chip)
    #expect(Panel(settings, defaults: nil).problems.map { $0.contains(words) } == [true])
}

@Test(arguments: [false, true])
func theActivityLEDGoesBackToItsTrigger(afterACrash: Bool) throws {
    let folder = FileManager.default.temporaryDirectory.path + "/" + UUID().uuidString
    try Files.makeFolder(folder + "/led0")
    defer { try? FileManager.default.removeItem(atPath: folder) }
    try Files.replace(folder + "/led0/brightness", with: [])
    try Files.replace(folder + "/led0/trigger", with: Array((afterACrash ? "[none] mmc0" : "none [mmc0] cpu").utf8))
    if afterACrash { try Files.replace(folder + "/activity-trigger", with: Array("mmc0".utf8)) }

    var led: ActivityLED? = try ActivityLED(names: ["ACT", "led0"], in: folder, activeLow: false, memoryFolder: folder)
    try led?.set(true)
    #expect(Files.attribute(folder + "/led0/brightness") == "0\n255")
    #expect(Files.attribute(folder + "/led0/trigger") == "none")
    #expect(Files.attribute(folder + "/activity-trigger") == "mmc0")
    led = nil
    #expect(Files.attribute(folder + "/led0/trigger") == "mmc0")
    #expect(!Files.exists(folder + "/activity-trigger"))
}

@Test(arguments: [(false, "0\n255\n0"), (true, "255\n0\n255")])
func theActivityLEDStartsDarkEitherWayUp(activeLow: Bool, written: String) throws {
    let folder = FileManager.default.temporaryDirectory.path + "/" + UUID().uuidString
    try Files.makeFolder(folder + "/PWR")
    defer { try? FileManager.default.removeItem(atPath: folder) }
    for file in ["brightness", "trigger"] { try Files.replace("\(folder)/PWR/\(file)", with: []) }
    let led = try ActivityLED(names: ["ACT", "PWR"], in: folder, activeLow: activeLow, memoryFolder: nil)
    for isActive in [true, false] { try led.set(isActive) }
    #expect(Files.attribute(folder + "/PWR/brightness") == written)
}
