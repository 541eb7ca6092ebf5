import PinfixLinux
import Testing

@testable import PinfixBoards

let piDefaults: PanelDefaults = {
    var defaults = PanelDefaults()
    (defaults.gpioChip, defaults.led, defaults.button) = ("pi", gpio(17), gpio(27))
    return defaults
}()

func gpio(_ offset: UInt16, on chip: String? = nil) -> LineSpec { .line(chip: chip, offset: offset) }

func wiring(_ defaults: PanelDefaults? = piDefaults, _ change: (inout PanelSettings) -> Void = { _ in }) -> Wiring {
    var settings = PanelSettings()
    change(&settings)
    return Wiring(settings, defaults: defaults)
}

private let spellings: [(String, LineSpec)] = [
    ("17", gpio(17)), ("GPIO17", gpio(17)), (" gpio 17 ", gpio(17)), ("BCM4", gpio(4)), ("0", gpio(0)),
    ("pinctrl-rp1:17", gpio(17, on: "pinctrl-rp1")), ("INT34C5:00 : GPIO3", gpio(3, on: "INT34C5:00")),
    ("/dev/gpiochip1:5", gpio(5, on: "/dev/gpiochip1")), ("None", .unused), ("ACTIVITY", .activity),
]

@Test(arguments: spellings)
func linesAreReadAndWrittenBack(text: String, expected: LineSpec) throws {
    #expect(try LineSpec(text, forLED: true) == expected)
    #expect(try LineSpec(expected.text, forLED: true) == expected)
}

@Test(arguments: [
    ("", "not a GPIO line"), ("-1", "not a GPIO line"), ("+1", "not a GPIO line"), ("65536", "not a GPIO line"),
    (":4", "not a GPIO line"), ("chip:", "not a GPIO line"), ("pin 11", "pin 11 is GPIO17"),
    ("activity", "Only an LED"),
])
func badLinesAreExplained(text: String, words: String) {
    #expect { try LineSpec(text, forLED: false) } throws: { ($0 as? Failure)?.message.contains(words) == true }
}

@Test func aBoardsDefaultsNeedNoSettings() {
    #expect(
        wiring().connections == [
            Connection(
                role: .led(shows: [.searching, .done, .error]), line: gpio(17, on: "pi"), activeLow: false,
                setting: "led"),
            Connection(role: .button, line: gpio(27, on: "pi"), activeLow: true, setting: "button"),
        ])
    #expect(wiring(nil).connections.isEmpty)
}

@Test func theSharedLEDKeepsTheStatesThatHaveNoneOfTheirOwn() {
    let some = wiring { ($0.ledError, $0.button) = (gpio(5), .unused) }
    #expect(some.connections.map(\.role) == [.led(shows: .error), .led(shows: [.searching, .done])])
    let all = wiring { ($0.ledSearching, $0.ledDone, $0.ledError, $0.gpioChip) = (gpio(4), .activity, gpio(6), "x") }
    #expect(all.connections.map(\.line) == [gpio(4, on: "x"), .activity, gpio(6, on: "x"), gpio(27, on: "x")])
}

@Test func aChosenLineBeatsADefault() {
    let clash = wiring { $0.button = gpio(17, on: "pi") }
    #expect(clash.connections.map(\.role) == [.button])
    #expect(
        clash.conflicts == ["'led' is not in use: pi:17 is taken by 'button'. Give one of them another line, or none."])
}

@Test(arguments: [(false, false, false), (false, true, true), (true, false, true), (true, true, false)])
func theBoardAndTheSettingEachInvertTheActivityLED(board: Bool, setting: Bool, expected: Bool) {
    var defaults = piDefaults
    defaults.isActivityLEDInverted = board
    let mixed = wiring(defaults) {
        $0.ledDone = .activity
        $0.ledActiveLow = setting
    }
    #expect(mixed.connections.map(\.activeLow) == [expected, setting, true])
}
