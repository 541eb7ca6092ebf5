import Geo

/// The two spellings of a record.
package enum RecordFormat: String, CaseIterable, Sendable {
    case text, json
}

/// One line of a journal: a time, an event and flat keys in order.
package struct Record: Equatable, Sendable {
    package enum Value: Equatable, Sendable {
        case integer(Int)
        /// Written with exactly this many decimals.
        case number(Double, decimals: Int)
        /// One of pinfix's own words, such as `no-signal`: bare in the text form.
        case word(String)
        /// Anyone's text: always quoted.
        case text(String)
        /// `yes` or `no` in the text form.
        case flag(Bool)
    }

    package struct Field: Equatable, Sendable {
        package var key: String
        package var value: Value
    }

    package var time: Timestamp
    package var event: String
    package private(set) var fields: [Field] = []

    package init(time: Timestamp, event: String) {
        self.time = time
        self.event = event
    }

    /// Setting nil leaves the key out: what is not known is never written.
    package subscript(key: String) -> Value? {
        get { fields.first { $0.key == key }?.value }
        set {
            switch (fields.firstIndex { $0.key == key }, newValue) {
            case (let index?, let value?): fields[index].value = value
            case (let index?, nil): fields.remove(at: index)
            case (nil, let value?): fields.append(Field(key: key, value: value))
            case (nil, nil): break
            }
        }
    }

    mutating func reserveRoom(forFields count: Int) { fields.reserveCapacity(count) }

    /// Faster than the subscript, for a key that the record does not have yet.
    mutating func appendNew(_ key: String, _ value: Value?) {
        if let value { fields.append(Field(key: key, value: value)) }
    }
}
