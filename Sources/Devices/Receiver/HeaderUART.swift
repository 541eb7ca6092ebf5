import PinfixLinux

/// Finds a Pi's header UART in the device tree, on a system without Raspberry Pi OS's link to it.
///
/// Raspberry Pi's trees give the header the alias `serial0`, whichever UART is on it. Mainline's give that alias to
/// the PL011, even where it serves Bluetooth, and then the header has `serial1`.
struct HeaderUART {
    static let link: String = "/dev/serial0"

    let root: String

    /// Nil if it is switched off. The other UART never stands in for it.
    var path: String? {
        guard let node = ["serial0", "serial1"].compactMap(node(forAlias:)).first(where: { !servesBluetooth($0) })
        else { return nil }
        let names = ((try? Files.names(in: root + "/dev")) ?? []).filter {
            $0.hasPrefix("ttyS") || $0.hasPrefix("ttyAMA")
        }
        return names.first { self.node(ofPort: $0) == node }.map { "\(root)/dev/\($0)" }
    }

    private var tree: String { root + "/sys/firmware/devicetree/base" }

    private func node(forAlias alias: String) -> String? {
        property("\(tree)/aliases/\(alias)").flatMap { Files.resolved(tree + $0) }
    }

    private func node(ofPort name: String) -> String? {
        // Newer kernels put a port and a controller between the tty and the UART.
        ["", "/..", "/../.."].lazy.compactMap { Files.resolved("\(root)/sys/class/tty/\(name)/device\($0)/of_node") }
            .first
    }

    private func servesBluetooth(_ node: String) -> Bool {
        guard Files.exists(node + "/bluetooth") else { return false }
        // Only Raspberry Pi's trees have this alias. They give both UARTs such a child, and disable the header's.
        return !Files.exists(tree + "/aliases/uart0") || property(node + "/bluetooth/status") != "disabled"
    }

    private func property(_ path: String) -> String? {
        (try? Files.read(path, limit: 4096)).map { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
    }
}
