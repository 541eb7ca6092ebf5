import Foundation
import PinfixLocation
import PinfixRecords
import Testing

private let compatibility = URL(filePath: #filePath + "/../../../Compatibility").standardized

/// No command prints every key of every event, so the tests in Tests/Compatibility cannot show this.
@Test(arguments: ["1.0.0", "1.1.0"], ["text.log", "json.log"])
func everyRecordThatAReleaseStoredBecomesAnEventWithAllItsValues(release: String, journal: String) throws {
    let text = try String(contentsOf: compatibility.appending(path: "\(release)/stored/\(journal)"), encoding: .utf8)
    let lines = text.split(separator: "\n")
    #expect(lines.count > 80)
    for line in lines {
        let stored = try Record(parsing: String(line))
        let event = try #require(Event(stored), "\(line)")
        let again = try Record(parsing: Record(event).line(journal == "json.log" ? .json : .text))
        #expect(again.time == stored.time && again.event == stored.event, "\(line)")
        // An alarm's message is worded anew from its code.
        for field in stored.fields where stored.name != .alarm || field.key != "message" {
            #expect(again[field.key] == stored[field.key], "\(field.key) in \(line)")
        }
    }
}
