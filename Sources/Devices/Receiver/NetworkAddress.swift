import PinfixLinux
import PinfixText

/// The address of a receiver on the network: `gpsd://HOST[:PORT][/DEVICE]` or `tcp://HOST:PORT`.
package struct NetworkAddress: Equatable, Sendable {
    package static let gpsdPort: UInt16 = 2947
    /// The revision that this process's gpsd server states in its greeting. It is random, so that the process can
    /// tell when it has connected to itself.
    package static let ownRevision: String = "pinfix-" + String(UInt32.random(in: .min ... .max), radix: 16)

    package let text: String
    package let endpoint: Endpoint
    package let isGpsd: Bool
    /// Which of gpsd's receivers to listen to. Nil means all of them.
    let device: String?

    package init?(_ text: String) {
        let scheme = String(text.prefix { $0 != ":" }).asciiLowercased
        let rest = text.dropFirst(scheme.count)
        guard ["gpsd", "tcp"].contains(scheme), rest.hasPrefix("://") else { return nil }
        let host = rest.dropFirst(3).prefix { $0 != "/" }
        let path = rest.dropFirst(3 + host.count)
        self.text = text
        isGpsd = scheme == "gpsd"
        device = path.count > 1 ? String(path) : nil
        guard isGpsd || device == nil else { return nil }
        guard let endpoint = Endpoint(String(host), defaultPort: isGpsd ? Self.gpsdPort : nil) else { return nil }
        self.endpoint = endpoint
    }

    /// Asks gpsd for the receiver's own messages, and perhaps also for the NMEA that it makes up from binary ones.
    func request(madeUpNMEA: Bool) -> [UInt8] {
        var text = TextBuffer()
        text.append(#"?WATCH={"enable":true,"raw":2,"nmea":\#(madeUpNMEA)"#)
        if let device {
            text.append(",\"device\":")
            text.append(quoted: device)
        }
        text.append("};\n")
        return text.bytes
    }
}
