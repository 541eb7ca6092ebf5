import PinfixText

/// A host and a TCP port, as people write them.
package struct Endpoint: Equatable, Sendable, CustomStringConvertible {
    package var host: String
    package var port: UInt16

    package init(host: String, port: UInt16) {
        self.host = host
        self.port = port
    }

    /// Reads `HOST:PORT`, with an IPv6 address in brackets. With a `defaultPort`, the port may be left out.
    package init?(_ text: String, defaultPort: UInt16? = nil) {
        let name: Substring
        let rest: Substring
        if text.hasPrefix("[") {
            guard let closing = text.firstIndex(of: "]") else { return nil }
            name = text[..<closing].dropFirst()
            rest = text[closing...].dropFirst()
        } else {
            name = text.prefix { $0 != ":" }
            rest = text.dropFirst(name.count)
        }
        guard rest.isEmpty || rest.hasPrefix(":") else { return nil }
        guard let number = rest.isEmpty ? defaultPort : UInt16(rest.dropFirst()), number > 0 else { return nil }
        let isPlain = name.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || ".-_:%".contains($0)) }
        guard isPlain, !name.isEmpty else { return nil }
        self.init(host: String(name), port: number)
    }

    package var description: String { (host.contains(":") ? "[\(host)]" : host) + ":" + String(port) }

    /// The addresses to listen on. No name server is asked: `localhost` gives both loopback addresses, and any other
    /// name gives none.
    package var listeningAddresses: [SocketAddress] {
        (host.asciiLowercased == "localhost" ? ["127.0.0.1", "::1"] : [host])
            .flatMap { SocketAddress.all(for: Endpoint(host: $0, port: port), asksForNames: false) }
    }
}
