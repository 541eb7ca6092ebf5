import Geo
import PinfixRecords
import PinfixText

/// What one of gpsd's clients may ask. None of it reaches the receiver.
package enum GpsdRequest: Equatable, Sendable {
    case version, devices, device, poll
    /// With the client's wishes as they now stand.
    case watch(GpsdWatch)
    case refused(reason: String)
}

/// What a client wants to be sent unasked.
package struct GpsdWatch: Equatable, Sendable {
    /// Alone, it streams nothing, and keeps the receiver open for `?POLL`.
    package var isEnabled: Bool = false
    package var json: Bool = false
    package var nmea: Bool = false
    /// 1 is the sentences, and 2 every byte.
    package var raw: Int = 0

    package init() {}

    package var wantsBytes: Bool { isEnabled && (nmea || raw > 0) }

    /// Takes the object after `?WATCH=`. What it leaves out stays as it was, except that it enables.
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

/// Splits one client's bytes into requests, and judges whether it keeps to the limits.
package struct GpsdRequestReader: Sendable {
    package enum Excess: Error, Equatable, Sendable { case tooLong, unfinished, flood }

    package static let lengthLimit: Int = 1024
    /// In each `period`, which is also the time for finishing a request.
    package static let requestLimit: Int = 500
    package static let byteLimit: Int = 65536
    package static let period: Duration = .seconds(5)

    package private(set) var watch: GpsdWatch = GpsdWatch()
    /// When the request that has begun must have ended.
    package private(set) var deadline: Instant?
    private var pending: [UInt8] = []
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
            deadline = pending.isEmpty || isLast ? nil : deadline ?? now + Self.period
            if isLast, let request = finishRequest() { requests.append(request) }
        }
        usage.requests += requests.count
        usage.bytes += bytes.count
        guard usage.requests <= Self.requestLimit, usage.bytes <= Self.byteLimit else { throw .flood }
        return requests
    }

    /// Returns whether a request ends here: with a line, a semicolon, or its object, since some clients add neither.
    private mutating func take(_ byte: UInt8) -> Bool {
        let character = Unicode.Scalar(byte)
        if character == "\n" || character == "\r" || character == ";" && !isInString { return true }
        if byte > 0x20 || !pending.isEmpty { pending.append(byte) }
        if isInString {
            isInString = isEscaped || character != "\""
            isEscaped = !isEscaped && character == "\\"
            return false
        }
        isInString = character == "\""
        depth += character == "{" ? 1 : character == "}" ? -1 : 0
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
        switch (String(decoding: name, as: UTF8.self).trimmed, name.count < text.count) {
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
