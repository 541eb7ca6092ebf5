import PinfixLinux
import PinfixReceiver
import PinfixSettings
import PinfixText

/// The kind of thing that `device` names, and what the service's unit must be allowed to reach it.
package enum Source: Equatable {
    /// `auto`, or a port that may be the header's.
    case port
    case usb(String)
    /// A receiver with a driver in the kernel.
    case gnss(String)
    /// A path outside /dev, with its links followed. Its writer may not have made it yet.
    case pipe(String)
    case standardInput
    case network(NetworkAddress)

    package init(_ receiver: ReceiverSettings, in tree: Tree) {
        let device = receiver.device ?? "/dev/serial0"
        // A card's link to a port leads nowhere until the board runs.
        let target = Files.target(ofLink: tree[device]).flatMap { $0.isPath(within: "/dev") ? $0 : nil }
        let path = target ?? tree.resolved(device) ?? device
        if let network = receiver.network {
            self = .network(network)
        } else if device == "-" {
            self = .standardInput
        } else if device.hasPrefix("/dev/serial/by-") || ["/dev/ttyUSB", "/dev/ttyACM"].contains(where: path.hasPrefix)
        {
            self = .usb(device)
        } else if path.hasPrefix("/dev/gnss") {
            self = .gnss(device)
        } else {
            let isPipe = (try? Files.status(tree[path]))?.kind == .pipe
            self = isPipe || !path.isPath(within: "/dev") || path.isPath(within: "/dev/shm") ? .pipe(path) : .port
        }
    }

    /// Where the receiver is, if that is surely not the header.
    package var place: String? {
        switch self {
        case .port: nil
        case .usb(let path): "on USB (\(path.printable))"
        case .gnss(let path): "driven by the kernel (\(path.printable))"
        case .pipe(let path): "behind a pipe (\(path.printable))"
        case .standardInput: "behind standard input"
        case .network(let address): "on the network (\(address.text.printable))"
        }
    }

    /// A pipe can be opened for writing on a read-only mount, so it need only be in sight.
    package var unitLines: [String] {
        switch self {
        case .network: Sandbox.networkLines
        case .pipe(let path) where ["/tmp", "/var/tmp"].contains(where: path.isPath): ["PrivateTmp=no"]
        case .pipe(let path) where Sandbox.isInHome(path) && path.printable == path:
            ["ProtectHome=tmpfs", "BindPaths=" + Sandbox.optional(path)]
        case .port, .usb, .gnss, .pipe, .standardInput: []
        }
    }

    /// What keeps the service from reading it, and is not setup's to change.
    func notes(in tree: Tree) -> [String] {
        if self == .standardInput { return ["The service has no standard input. Set 'device' to a named pipe for it."] }
        guard case .pipe(let path) = self else { return [] }
        let word = path.printable.shellWord
        let share = "sudo chgrp \(Sandbox.group) \(word) && sudo chmod 660 \(word)"
        guard let status = try? Files.status(tree[path]) else {
            return ["There is no \(path.printable) yet. To make the pipe, run: sudo mkfifo \(word) && \(share)"]
        }
        guard tree.serviceHas(0o4, to: status) else { return ["The service may not read the pipe. Run: \(share)"] }
        return Sandbox.isInHome(path) ? ["Whenever \(path.printable) is made anew, restart the service."] : []
    }
}
