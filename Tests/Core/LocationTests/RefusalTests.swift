import Geo
import PinfixLocation
import Testing

/// `d` is dead reckoning, `n` no sentence with a position, `-` no fix by the receiver's own word, and `f` a fix.
private let runs: [(epochs: String, reason: Refusal?)] = [
    ("", .noSentence), ("nnn", .noSentence), ("n-", nil), ("nf", nil), ("fn", .noSentence), ("---d", .deadReckoning),
    ("dn", .deadReckoning), ("d--", .deadReckoning), ("d---", nil), ("dddd-----", .deadReckoning), ("ddddf", nil),
]

@Test(arguments: runs)
func aRefusalIsTheReasonUntilAFixOrALongerLackOfSky(epochs: String, reason: Refusal?) {
    var tally = RefusalTally()
    for letter in epochs {
        var epoch = letter == "f" ? Reading().epoch(at: 0) : Epoch()
        epoch.refusal = letter == "d" ? .deadReckoning : letter == "n" ? .noSentence : nil
        tally.note(epoch)
    }
    #expect(tally.reason == reason)
}
