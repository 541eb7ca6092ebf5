import Geo
import PinfixControl
import PinfixGPIO
import PinfixLinux
import Testing

@testable import PinfixDaemon

private let rows: [(heard: [ControlRequest], seconds: Int, expected: Indication?)] = [
    ([], 0, nil),
    ([.copying], 59, .copying),
    // A copier that falls silent has not made the stick safe.
    ([.copying], 60, .error(code: .copy)),
    ([.copying], 80, nil),
    ([.copying, .copied], 2, .safeToPull),
    ([.copying, .copied], 3, nil),
    ([.copying, .copyFailed], 19, .error(code: .copy)),
    ([.copying, .copyFailed], 20, nil),
    ([.copied, .copying], 3, .copying),
]

@Test(arguments: rows)
func eachWordOfTheCopierLapses(heard: [ControlRequest], seconds: Int, expected: Indication?) {
    var signal = CopySignal()
    for request in heard { signal.hear(request, at: .zero) }
    for second in 0...seconds { signal.advance(to: .zero + .seconds(second)) }
    #expect(signal.indication == expected)
    #expect((signal.deadline == nil) == (expected == nil))
}
