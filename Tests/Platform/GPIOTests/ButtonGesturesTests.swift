import Geo
import Testing

@testable import PinfixGPIO

struct ButtonStory: CustomTestStringConvertible, Sendable {
    var testDescription: String
    var startsDown = false
    /// Milliseconds at which the level flips.
    var edges: [Int]
    var expected: [Gesture]
    var times: [Int]
}

private let stories = [
    ButtonStory(testDescription: "a press acts on release", edges: [0, 200], expected: [.press], times: [230]),
    ButtonStory(testDescription: "29 ms is a glitch", edges: [0, 29], expected: [], times: []),
    ButtonStory(testDescription: "30 ms is a press", edges: [0, 30], expected: [.press], times: [60]),
    ButtonStory(
        testDescription: "20 bounces each way count once", edges: Array(0...40) + Array(300...340),
        expected: [.press], times: [370]),
    ButtonStory(testDescription: "a double press is one", edges: [0, 80, 160, 240], expected: [.press], times: [110]),
    ButtonStory(
        testDescription: "999 ms later is a slip", edges: [0, 80, 999, 1079], expected: [.press], times: [110]),
    ButtonStory(
        testDescription: "a second later counts, even after a slip", edges: [0, 80, 500, 580, 1000, 1080],
        expected: [.press, .press], times: [110, 1110]),
    ButtonStory(
        testDescription: "a hold after a press is no slip", edges: [0, 80, 160, 9000], expected: [.press, .hold],
        times: [110, 2160]),
    ButtonStory(testDescription: "just short of a hold", edges: [0, 1999], expected: [.press], times: [2029]),
    ButtonStory(testDescription: "a hold's release is no press", edges: [0, 9000], expected: [.hold], times: [2000]),
    ButtonStory(
        testDescription: "a glitch does not break a hold", edges: [0, 1000, 1005, 2500], expected: [.hold],
        times: [2000]),
    ButtonStory(testDescription: "stuck down", startsDown: true, edges: [], expected: [], times: []),
    ButtonStory(
        testDescription: "stuck, freed, pressed", startsDown: true, edges: [9000, 9500, 9600], expected: [.press],
        times: [9630]),
]

@Test(arguments: stories)
func gesturesComeOnTime(story: ButtonStory) {
    var button = ButtonGestures(isDown: story.startsDown)
    var isDown = story.startsDown
    var seen: [(gesture: Gesture, at: Instant)] = []
    for edge in story.edges + [60_000] {
        while let due = button.deadline, due <= at(edge) {
            if let gesture = button.advance(to: due, isDown: { isDown }) { seen.append((gesture, due)) }
        }
        isDown.toggle()
        #expect(button.edge(isDown: isDown, at: at(edge)) == nil)
    }
    #expect(seen.map(\.gesture) == story.expected)
    #expect(seen.map(\.at) == story.times.map(at))
}

@Test(arguments: stories)
func gesturesSurviveBeingReadLate(story: ButtonStory) {
    var button = ButtonGestures(isDown: story.startsDown)
    var isDown = story.startsDown
    var seen: [Gesture?] = []
    for edge in story.edges {
        isDown.toggle()
        seen.append(button.edge(isDown: isDown, at: at(edge)))
    }
    seen.append(button.advance(to: at(60_000)) { isDown })
    #expect(seen.compactMap { $0 } == story.expected)
    #expect(button.deadline == nil)
}

@Test func theLevelOutranksTheLastEdge() {
    var button = ButtonGestures(isDown: false)
    #expect(button.edge(isDown: true, at: at(0)) == nil)
    #expect(button.advance(to: at(30)) { false } == nil)
    #expect(button.deadline == nil)
}
