import PinfixLinux

/// Finds a Pi's header UART in the device tree, on a system that lacks Raspberry Pi OS's `/dev/serial0` link.
///
/// Raspberry Pi's trees give the header the alias `serial0`, whichever UART is on it. Mainline's give that alias to
/// the PL011, even where it serves Bluetooth, and then the header has `serial1`.
struct HeaderUART {
    static let link: String = "/dev/serial0"

    let root: String

    /// The header UART's device, or nil if that UART is switched off. The Bluetooth UART is never returned instead.
    var path: String? {
        let nodes = ["serial0", "serial1"].compactMap(node(forAlias:))
        guard let node = nodes.first(where: { !servesBluetooth($0) }) else { return nil }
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
        // Newer kernels put two more devices between the tty and the UART, so look at the parents too.
        for parent in ["", "/..", "/../.."] {
            if let node = Files.resolved("\(root)/sys/class/tty/\(name)/device\(parent)/of_node") { return node }
        }
        return nil
    }

    private func servesBluetooth(_ node: String) -> Bool {
        guard Files.exists(node + "/bluetooth") else { return false }
        // Raspberry Pi's own trees, which alone have the alias `uart0`, give both UARTs a `bluetooth` child. The child
        // is disabled on the UART that serves the header.
        let isVendorTree = Files.exists(tree + "/aliases/uart0")
        return !isVendorTree || property(node + "/bluetooth/status") != "disabled"
    }

    /// Reads a property of the device tree that holds text, which ends with a NUL.
    private func property(_ path: String) -> String? {
        (try? Files.read(path, limit: 4096)).map { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
    }
}
