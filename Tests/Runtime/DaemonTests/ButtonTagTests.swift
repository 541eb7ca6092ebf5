import Geo
import Testing

@testable import PinfixDaemon
@testable import PinfixLocation

private func at(_ seconds: Int) -> Instant { .zero + .seconds(seconds) }

private let searching = Locator.Status(phase: .searching, wantsReceiver: true)
private let lost = Locator.Status(phase: .lost, isTracking: true, wantsReceiver: true)

private let rows: [(status: Locator.Status, hasFix: Bool, seconds: Int, action: ButtonTag.Action?, blinks: Bool)] = [
    (searching, false, 500, nil, false),
    (Locator.Status(phase: .done(missedAccuracy: false)), true, 5, .tag, false),
    (Locator.Status(phase: .done(missedAccuracy: false)), false, 5, .reportFailure, true),
    (Locator.Status(phase: .failed(.noSignal(mostHeard: 0))), false, 5, .reportFailure, false),
    (Locator.Status(phase: .idle), false, 5, nil, false),
    (lost, false, 59, nil, false),
    (lost, false, 60, .reportFailure, true),
]

@Test(arguments: rows)
func aHoldWithNoCurrentFixSearchesFirst(
    status: Locator.Status, hasFix: Bool, seconds: Int, action: ButtonTag.Action?, blinks: Bool
) {
    var button = ButtonTag()
    button.hold(at: at(0))
    #expect(
        button.advance(hasCurrentFix: false, status: Locator.Status(phase: .idle), patience: nil, at: at(0)) == .search)
    let patience: Duration? = status.phase == .lost ? .seconds(60) : nil
    #expect(button.advance(hasCurrentFix: hasFix, status: status, patience: patience, at: at(seconds)) == action)
    #expect(button.showsFailure == blinks)
}
