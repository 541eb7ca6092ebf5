import Geo
import PinfixRecords
import PinfixText

/// Writes the JSON objects of gpsd's protocol. gpsd's clients need CR LF after each object, and no space after a colon.
package struct GpsdWriter {
    /// With more satellites, a SKY report could exceed the 10,240 bytes that libgps accepts in a line.
    private static let mostSatellites: Int = 100

    package var device: String
    /// The speed of the device, if it is a serial port.
    package var baud: Int?
    /// Whether the device has sent u-blox's binary protocol.
    package var hasUBX: Bool = false
    private var text: TextBuffer = TextBuffer()

    package init(device: String) { self.device = device }

    package var bytes: [UInt8] { text.bytes }

    package mutating func removeAll() { text.removeAll() }

    /// The greeting. Its `revision` identifies pinfix.
    package mutating func addVersion(_ release: GpsdRelease, revision: String) {
        text.append(#"{"class":"VERSION""#)
        add("release", release.name)
        add("rev", revision)
        add("proto_major", 3)
        add("proto_minor", release.minorProtocol)
        endLine()
    }

    package mutating func addDevice(at time: Timestamp) {
        beginDevice(at: time)
        endLine()
    }

    package mutating func addDevices(at time: Timestamp) {
        text.append(#"{"class":"DEVICES","devices":["#)
        beginDevice(at: time)
        text.append("}]")
        endLine()
    }

    package mutating func add(_ watch: GpsdWatch) {
        text.append(#"{"class":"WATCH","enable":\#(watch.isEnabled),"json":\#(watch.json),"nmea":\#(watch.nmea)"#)
        add("raw", watch.raw)
        endLine()
    }

    package mutating func addError(_ message: String) {
        text.append(#"{"class":"ERROR""#)
        add("message", message)
        endLine()
    }

    package mutating func addPosition(_ position: GpsdFix?) {
        beginPosition(position)
        endLine()
    }

    package mutating func addSky(_ satellites: [Satellite], fix: Fix?) {
        beginSky(satellites, fix: fix)
        endLine()
    }

    /// Answers `?POLL`. It has a TPV and a SKY report even with no fix, because some clients fail on an empty list.
    package mutating func addPoll(_ position: GpsdFix?, satellites: [Satellite], at time: Timestamp) {
        text.append(#"{"class":"POLL""#)
        add("time", time)
        text.append(#","active":1,"tpv":["#)
        beginPosition(position)
        text.append(#"}],"sky":["#)
        beginSky(satellites, fix: position?.fix)
        text.append("}]")
        endLine()
    }

    private mutating func beginDevice(at time: Timestamp) {
        text.append(#"{"class":"DEVICE""#)
        add("path", device)
        // These are the names of gpsd's own drivers for the two protocols.
        add("driver", hasUBX ? "u-blox" : "NMEA0183")
        add("activated", time)
        // gpsd-py3 fails on a device with no `bps`, so a speed that is unknown or does not apply is given as 0.
        guard let baud else { return add("bps", 0) }
        // `native` is 1 for a binary protocol. pinfix opens every port with no parity and one stop bit.
        add("native", hasUBX ? 1 : 0)
        add("bps", baud)
        add("parity", "N")
        add("stopbits", 1)
    }

    private mutating func beginPosition(_ position: GpsdFix?) {
        text.append(#"{"class":"TPV""#)
        add("device", device)
        // The mode is 1 for no fix, 2 for a 2D fix and 3 for a 3D fix.
        guard let position else { return add("mode", 1) }
        let fix = position.fix
        // The altitude of a 2D fix is assumed and not measured.
        let altitude = position.is3D ? fix.altitude?.value : nil
        add("mode", position.is3D ? 3 : 2)
        add("status", fix.correction?.gpsdStatus)
        add("time", fix.time)
        add("lat", fix.coordinate.latitude, decimals: 9)
        add("lon", fix.coordinate.longitude, decimals: 9)
        add("alt", altitude)
        add("altMSL", altitude)
        if let altitude, let separation = fix.geoidSeparation { add("altHAE", altitude + separation.value) }
        add("geoidSep", fix.geoidSeparation?.value)
        add("speed", fix.metresPerSecond)
        add("track", fix.course?.value)
        // gpsd's clients read `eph`, `epx` and `epy` as 95% bounds, which is about twice pinfix's accuracy. The error
        // along each axis is the horizontal error / √2.
        let bound = position.accuracy.map { 2 * $0.value }
        add("eph", bound)
        for key in ["epx", "epy"] { add(key, bound.map { $0 * 0.5.squareRoot() }) }
    }

    private mutating func beginSky(_ all: [Satellite], fix: Fix?) {
        let satellites = Self.limited(all)
        text.append(#"{"class":"SKY""#)
        add("device", device)
        add("time", fix?.time)
        // Receivers send an HDOP of 0 or 99 when they have none.
        if let hdop = fix?.hdop, hdop > 0, hdop < 99 { add("hdop", hdop) }
        add("nSat", satellites.count)
        add("uSat", satellites.count(where: \.isUsed))
        text.append(#","satellites":["#)
        for (index, satellite) in satellites.enumerated() {
            let id = satellite.gpsdID
            text.append(index == 0 ? #"{"PRN":"# : #",{"PRN":"#)
            text.append(id.prn)
            add("el", satellite.elevation?.value)
            add("az", satellite.azimuth?.value)
            add("ss", satellite.strength)
            add("gnssid", id.system)
            add("svid", id.system == nil ? nil : id.number)
            text.append(satellite.isUsed ? #","used":true}"# : #","used":false}"#)
        }
        text.append(ascii: "]")
    }

    /// Cuts a list down to `mostSatellites`. It keeps the satellites in use, and then the strongest.
    private static func limited(_ satellites: [Satellite]) -> ArraySlice<Satellite> {
        guard satellites.count > mostSatellites else { return satellites[...] }
        let ranked = satellites.sorted { first, second in
            if first.isUsed != second.isUsed { return first.isUsed }
            return first.strength > second.strength
        }
        return ranked.prefix(mostSatellites)
    }

    /// Closes the outermost object, which each `begin` method leaves open.
    private mutating func endLine() { text.append("}\r\n") }

    private mutating func add(key: String) {
        text.append(room: key.utf8.count + 4) {
            $0.append(ascii: ",")
            $0.append(ascii: "\"")
            $0.append(key)
            $0.append(ascii: "\"")
            $0.append(ascii: ":")
        }
    }

    private mutating func add(_ key: String, _ value: String) {
        add(key: key)
        text.append(quoted: value)
    }

    private mutating func add(_ key: String, _ value: Int?) {
        guard let value else { return }
        add(key: key)
        text.append(value)
    }

    private mutating func add(_ key: String, _ value: Double?, decimals: Int = 3) {
        guard let value else { return }
        add(key: key)
        text.append(value, decimals: decimals, trimmingZeros: true)
    }

    /// Always writes the fraction of a second, because gpxlogger needs it. A time with no date is left out.
    private mutating func add(_ key: String, _ time: Timestamp?) {
        guard let time, time.date != nil else { return }
        add(key: key)
        text.append(ascii: "\"")
        text.append(time, alwaysWithFraction: true)
        text.append(ascii: "\"")
    }
}

extension Fix.Correction {
    /// The `status` of a TPV report.
    fileprivate var gpsdStatus: Int {
        switch self {
        case .differential: 2
        case .rtkFixed: 3
        case .rtkFloat: 4
        }
    }
}

extension Satellite {
    /// The `gnssid`, `svid` and `PRN` of a SKY report. gpsd numbers the systems as u-blox does, and gives each system
    /// its own range of PRNs. Taking the remainder removes whatever offset the receiver's own numbering has.
    package var gpsdID: (system: Int?, number: Int, prn: Int) {
        switch system {
        case .gps: (0, number, number)
        case .sbas: number <= 64 ? (1, number + 87, number) : (1, number, number - 87)
        case .galileo: (2, number % 100, 300 + number % 100)
        case .beidou: (3, number % 100, 400 + number % 100)
        case .qzss: (5, number % 192, 192 + number % 192)
        case .glonass: (6, number % 64, 64 + number % 64)
        case .navic: (7, number, 800 + number)
        case .other: (nil, number, number)
        }
    }
}
