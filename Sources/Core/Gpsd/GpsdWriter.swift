import Geo
import PinfixRecords
import PinfixText

/// Spells gpsd's JSON objects. Its clients need CR LF after each, and no space after a colon.
package struct GpsdWriter {
    /// libgps holds 10,240 bytes of a line.
    private static let mostSatellites: Int = 100

    package var device: String
    private var text: TextBuffer = TextBuffer()

    package init(device: String) { self.device = device }

    package var bytes: [UInt8] { text.bytes }

    package mutating func removeAll() { text.removeAll() }

    /// `release` is that of the gpsd whose protocol this is.
    package mutating func addVersion(revision: String) {
        text.append(#"{"class":"VERSION","release":"3.22""#)
        add("rev", revision)
        text.append(#","proto_major":3,"proto_minor":14"#)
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

    package mutating func addPosition(_ fix: Fix?, uere: Metres) {
        beginPosition(fix, uere: uere)
        endLine()
    }

    package mutating func addSky(_ satellites: [Satellite], fix: Fix?) {
        beginSky(satellites, fix: fix)
        endLine()
    }

    /// Some clients fail on an empty list, so there is always a report, if only of no fix.
    package mutating func addPoll(_ fix: Fix?, uere: Metres, satellites: [Satellite], at time: Timestamp) {
        text.append(#"{"class":"POLL""#)
        add("time", time)
        text.append(#","active":1,"tpv":["#)
        beginPosition(fix, uere: uere)
        text.append(#"}],"sky":["#)
        beginSky(satellites, fix: fix)
        text.append("}]")
        endLine()
    }

    private mutating func beginDevice(at time: Timestamp) {
        text.append(#"{"class":"DEVICE""#)
        add("path", device)
        add("activated", time)
    }

    private mutating func beginPosition(_ fix: Fix?, uere: Metres) {
        text.append(#"{"class":"TPV""#)
        add("device", device)
        guard let fix else { return add("mode", 1) }
        // Three satellites give no height of their own.
        let altitude = fix.isWeak ? nil : fix.altitude?.value
        add("mode", altitude == nil ? 2 : 3)
        add("status", fix.correction.map { $0 == .differential ? 2 : $0 == .rtkFixed ? 3 : 4 })
        add("time", fix.time)
        add("lat", fix.coordinate.latitude, decimals: 9)
        add("lon", fix.coordinate.longitude, decimals: 9)
        add("alt", altitude)
        add("altMSL", altitude)
        add("altHAE", fix.geoidSeparation.flatMap { separation in altitude.map { $0 + separation.value } })
        add("geoidSep", fix.geoidSeparation?.value)
        add("speed", fix.metresPerSecond)
        add("track", fix.course?.value)
        // gpsd's clients take these for 95% bounds, which is about twice pinfix's accuracy.
        let bound = fix.accuracy(uere: uere).map { 2 * max($0.value, fix.receiverAccuracy?.value ?? 0) }
        add("eph", bound)
        for key in ["epx", "epy"] { add(key, bound.map { $0 * 0.5.squareRoot() }) }
    }

    private mutating func beginSky(_ all: [Satellite], fix: Fix?) {
        let satellites =
            all.count > Self.mostSatellites
            ? all.sorted { $0.isUsed != $1.isUsed ? $0.isUsed : $0.strength > $1.strength }[..<Self.mostSatellites]
            : all[...]
        text.append(#"{"class":"SKY""#)
        add("device", device)
        add("time", fix?.time)
        add("hdop", fix?.hdop.flatMap { $0 > 0 && $0 < 99 ? $0 : nil })
        add("nSat", satellites.count)
        add("uSat", satellites.reduce(0) { $0 + ($1.isUsed ? 1 : 0) })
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

    /// Always with its fraction, as gpxlogger needs. One with no date has no spelling here.
    private mutating func add(_ key: String, _ time: Timestamp?) {
        guard let time, time.date != nil else { return }
        add(key: key)
        text.append(ascii: "\"")
        text.append(time, alwaysWithFraction: true)
        text.append(ascii: "\"")
    }
}

extension Satellite {
    /// Receivers number satellites in several ways. gpsd has u-blox's numbers for the systems, and a range for each.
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
