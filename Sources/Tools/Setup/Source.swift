import PinfixLinux
import PinfixReceiver
import PinfixText

/// The kind of thing that `device` names, and what the service's unit must be allowed to reach it.
package enum Source: Equatable {
    /// `auto`, or a serial port that may be the header's UART.
    case port
    case usb(String)
    /// A receiver with a driver in the kernel.
    case gnss(String)
    /// A named pipe, with the links in its path followed. Any path outside /dev counts, as it may not exist yet.
    case pipe(String)
    case standardInput
    case network(NetworkAddress)

    package init(_ receiver: ReceiverSettings, in tree: Tree) {
        let device = receiver.device ?? "/dev/serial0"
        let path = Self.followingLinks(device, in: tree)
        let isUSB =
            device.hasPrefix("/dev/serial/by-") || path.hasPrefix("/dev/ttyUSB") || path.hasPrefix("/dev/ttyACM")
        if let network = receiver.network {
            self = .network(network)
        } else if device == "-" {
            self = .standardInput
        } else if isUSB {
            self = .usb(device)
        } else if path.hasPrefix("/dev/gnss") {
            self = .gnss(device)
        } else if !path.isPath(within: "/dev") || path.isPath(within: "/dev/shm") {
            self = .pipe(path)
        } else if (try? Files.status(tree[path]))?.kind == .pipe {
            self = .pipe(path)
        } else {
            self = .port
        }
    }

    /// Words that complete "The receiver is …". Nil if the receiver may be on the header's UART.
    var place: String? {
        switch self {
        case .port: nil
        case .usb(let path): "on USB (\(path.printable))"
        case .gnss(let path): "driven by the kernel (\(path.printable))"
        case .pipe(let path): "behind a pipe (\(path.printable))"
        case .standardInput: "behind standard input"
        case .network(let address): "on the network (\(address.text.printable))"
        }
    }

    /// The lines that the service's drop-in needs for this source.
    ///
    /// A pipe only has to be visible. It needs no ReadWritePaths=, because a read-only mount does not restrict pipes.
    var unitLines: [String] {
        switch self {
        case .network: Sandbox.networkLines
        case .pipe(let path) where ["/tmp", "/var/tmp"].contains(where: path.isPath): [Sandbox.sharedTmpLine]
        case .pipe(let path) where Sandbox.isInHome(path) && path.printable == path: Sandbox.lines(showingInHome: path)
        case .port, .usb, .gnss, .pipe, .standardInput: []
        }
    }

    /// Advice on anything that keeps the service from reading this source, and that setup does not change itself.
    func notes(in tree: Tree) -> [String] {
        if self == .standardInput { return ["The service has no standard input. Set 'device' to a named pipe for it."] }
        guard case .pipe(let path) = self else { return [] }
        let word = path.printable.shellWord
        let share = "sudo chgrp \(Sandbox.group) \(word) && sudo chmod 660 \(word)"
        guard let status = try? Files.status(tree[path]) else {
            return ["There is no \(path.printable) yet. To make the pipe, run: sudo mkfifo \(word) && \(share)"]
        }
        guard tree.serviceHas(Tree.readRight, to: status) else {
            return ["The service may not read the pipe. Run: \(share)"]
        }
        return Sandbox.isInHome(path) ? ["Whenever \(path.printable) is made anew, restart the service."] : []
    }

    private static func followingLinks(_ device: String, in tree: Tree) -> String {
        // A mounted card has an empty /dev, so a link into /dev cannot be followed there. Its text is taken instead.
        if let target = Files.target(ofLink: tree[device]), target.isPath(within: "/dev") { return target }
        return tree.resolved(device) ?? device
    }
}
