import Geo
import PinfixRecords
import PinfixText

/// A request in gpsd's protocol. The server is read-only, so no request sends anything to the receiver.
package enum GpsdRequest: Equatable, Sendable {
    case version, devices, device, poll
    /// Carries the client's watch settings, with this request's changes applied.
    case watch(GpsdWatch)
    case refused(reason: String)
}

/// Which reports a client wants streamed to it, as set by `?WATCH`.
package struct GpsdWatch: Equatable, Sendable {
    /// Keeps the receiver open. With no other setting on, nothing is streamed, and the client uses `?POLL`.
    package var isEnabled: Bool = false
    package var json: Bool = false
    package var nmea: Bool = false
    /// gpsd's raw mode: 0 is off, 1 streams the receiver's sentences, and 2 streams every byte that it sends.
    package var raw: Int = 0

    package init() {}

    package var wantsBytes: Bool { isEnabled && (nmea || raw > 0) }

    /// Applies the JSON object after `?WATCH=`, or returns nil if it is invalid. A missing key keeps its value, except
    /// that a missing `enable` means true.
    fileprivate func updated(by object: ArraySlice<UInt8>) -> GpsdWatch? {
        var watch = self
        watch.isEnabled = true
        do throws(RecordDamage) {
            try JSON(object).forEachMember { key, value throws(RecordDamage) in
                switch (key, value) {
                case ("enable", .flag(let flag)?): watch.isEnabled = flag
                case ("json", .flag(let flag)?): watch.json = flag
                case ("nmea", .flag(let flag)?): watch.nmea = flag
                case ("raw", .integer(let level)?) where (0...2).contains(level): watch.raw = level
                case ("enable", _), ("json", _), ("nmea", _), ("raw", _): throw .badValue
                default: break
                }
            }
        } catch {
            return nil
        }
        return watch
    }
}

/// Splits one client's bytes into requests, and throws if the client exceeds a limit.
package struct GpsdRequestReader: Sendable {
    package enum Excess: Error, Equatable, Sendable { case tooLong, unfinished, flood }

    /// The most bytes in one request.
    package static let lengthLimit: Int = 1024
    /// The most requests, and the most bytes, in each `period`.
    package static let requestLimit: Int = 500
    package static let byteLimit: Int = 65536
    /// The period of those limits. A client must also finish a request within this time of beginning it.
    package static let period: Duration = .seconds(5)

    package private(set) var watch: GpsdWatch = GpsdWatch()
    /// When the unfinished request must be complete. It is nil between requests.
    package private(set) var deadline: Instant?
    private var pending: [UInt8] = []
    /// How many JSON objects are open in `pending`.
    private var depth: Int = 0
    private var isInString: Bool = false
    private var isEscaped: Bool = false
    private var usage: (since: Instant, requests: Int, bytes: Int) = (.zero, 0, 0)

    package init() {}

    package mutating func read(_ bytes: ArraySlice<UInt8>, at now: Instant) throws(Excess) -> [GpsdRequest] {
        if let deadline, deadline <= now { throw .unfinished }
        if now - usage.since >= Self.period { usage = (now, 0, 0) }
        var requests: [GpsdRequest] = []
        for byte in bytes {
            let isLast = take(byte)
            guard pending.count <= Self.lengthLimit else { throw .tooLong }
            if pending.isEmpty || isLast {
                deadline = nil
            } else if deadline == nil {
                deadline = now + Self.period
            }
            if isLast, let request = finishRequest() { requests.append(request) }
        }
        usage.requests += requests.count
        usage.bytes += bytes.count
        guard usage.requests <= Self.requestLimit, usage.bytes <= Self.byteLimit else { throw .flood }
        return requests
    }

    /// Returns whether this byte ends a request: a line end, a semicolon, or the brace that closes its JSON object.
    /// Some clients send nothing after that brace.
    private mutating func take(_ byte: UInt8) -> Bool {
        let character = Unicode.Scalar(byte)
        if character == "\n" || character == "\r" || (character == ";" && !isInString) { return true }
        // Skip blanks and control characters before a request.
        if character > " " || !pending.isEmpty { pending.append(byte) }
        if isInString {
            isInString = isEscaped || character != "\""
            isEscaped = !isEscaped && character == "\\"
            return false
        }
        isInString = character == "\""
        if character == "{" { depth += 1 }
        if character == "}" { depth -= 1 }
        return character == "}" && depth == 0
    }

    private mutating func finishRequest() -> GpsdRequest? {
        let text = pending
        pending = []
        depth = 0
        isInString = false
        isEscaped = false
        guard !text.isEmpty else { return nil }
        let name = text.prefix { $0 != UInt8(ascii: "=") }
        let hasArgument = name.count < text.count
        switch (String(decoding: name, as: UTF8.self).trimmed, hasArgument) {
        case ("?VERSION", false): return .version
        case ("?DEVICES", false): return .devices
        case ("?DEVICE", false): return .device
        case ("?POLL", false): return .poll
        case ("?WATCH", false): return .watch(watch)
        case ("?WATCH", true):
            guard let updated = watch.updated(by: text.dropFirst(name.count + 1)) else {
                return .refused(reason: "Invalid WATCH. Give a JSON object with enable, json, nmea or raw.")
            }
            watch = updated
            return .watch(watch)
        case ("?DEVICE", true): return .refused(reason: "This server is read-only. Change pinfix's settings instead.")
        default: return .refused(reason: "Unrecognized request. Send ?WATCH, ?POLL, ?DEVICES or ?VERSION.")
        }
    }
}
