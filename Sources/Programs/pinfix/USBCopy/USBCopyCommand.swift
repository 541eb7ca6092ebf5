import Glibc
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup

extension Command {
    /// `pinfix-usb-copy@.service` runs it as root, for each stick that setup's udev rule sees.
    static let usbCopy: Command = Command(
        "usb-copy", summary: "Mount a stick, collect onto it and unmount it, showing each step on the LED",
        usage: ["DEVICE"], settings: ["socket"], operandCount: 1...1, isHidden: true
    ) { arguments throws(Failure) in
        let tree = try Tree(root: "/")
        let stick = try Stick(arguments.operands[0])
        guard !stick.isNamed(by: Mount.named()) else {
            try Console.print("\(stick.path) is left alone: /etc/fstab or a mount unit names its disk.")
            return .done
        }
        // A mistake in the settings is for collect to report.
        return try USBCopy(stick: stick, socket: try tree.settings(flags: arguments.settings).settings.socket).run()
    }
}

private struct USBCopy {
    private static let folder: String = "/run/pinfix-usb-copy"
    private static let mountPoint: String = folder + "/stick"
    /// In seconds. A stick that is left in must not hide the LED's other codes for good.
    private static let longestSignal: Int = 300

    private let stick: Stick
    private let socket: String
    /// Locked during a copy, so that there is one at a time and the LED speaks of that one.
    private let turn: Descriptor

    init(stick: Stick, socket: String) throws(Failure) {
        self.stick = stick
        self.socket = socket
        try Files.makeFolder(Self.folder, mode: 0o755)
        turn = try File(reading: Self.folder, flags: O_DIRECTORY).descriptor
    }

    func run() throws(Failure) -> ExitStatus {
        _ = try? systemCall { flock(turn.number, LOCK_EX) }
        var status = ExitStatus.done
        do throws(Failure) {
            guard try !stick.isInUse() else {
                try Console.print("\(stick.path) is left alone: its disk is mounted or in use.")
                return .done
            }
            try copy()
            try Console.print("The copy is on \(stick.path), which is unmounted and safe to pull.")
        } catch {
            let cause = stick.isPresent ? error.message : "It was pulled early. Plug it in again, and wait for the LED."
            Console.warn("The copy to \(stick.path) failed. \(cause)")
            status = error.status
        }
        signal(status == .done ? .copied : .copyFailed)
        return status
    }

    private func copy() throws(Failure) {
        guard let user = Account.user(named: Sandbox.user), let program = Files.resolved("/proc/self/exe") else {
            throw Failure(
                .unavailable, "The user \(Sandbox.user) or the program is missing.", remedy: "Install pinfix again.")
        }
        tell(.copying)
        try Console.print("Copying to \(stick.path).")
        try stick.mount(on: Self.mountPoint, for: user)
        var failure: Failure?
        do throws(Failure) { try collect(with: program) } catch { failure = error }
        try stick.unmount(from: Self.mountPoint)
        if let failure { throw failure }
    }

    /// As the service's user, who can make links beside the journal that root must not follow.
    private func collect(with program: String) throws(Failure) {
        let asService = ["setpriv", "--reuid", Sandbox.user, "--regid", Sandbox.group, "--init-groups"]
        let child: Child
        do throws(Errno) {
            child = try Child(
                asService + [program, "collect", Self.mountPoint], environment: Environment.all, input: [])
        } catch {
            throw Failure(.unavailable, "Cannot run setpriv: \(error.reason).", remedy: "Install util-linux.")
        }
        while true {
            sleep(1)
            switch child.reap() {
            case nil: tell(.copying)
            case .exited(status: 0)?: return
            case .exited?: throw Failure(.inputOutput, "The message before this one says why.")
            case .signalled?:
                throw Failure(.inputOutput, "It was killed, perhaps for want of memory.", remedy: "Try again.")
            }
        }
    }

    /// Keeps the outcome on the LED until the stick is pulled, or another copy begins.
    private func signal(_ outcome: ControlRequest) {
        for second in 0..<Self.longestSignal {
            flock(turn.number, LOCK_UN)
            // The stick's next partition may be waiting for its turn, and then it is not yet safe to pull.
            usleep(second == 0 ? 200_000 : 1_000_000)
            guard flock(turn.number, LOCK_SH | LOCK_NB) == 0, second == 0 || stick.isPresent else { return }
            tell(outcome)
        }
    }

    /// The copy needs no service. Without one there is only no LED.
    private func tell(_ request: ControlRequest) { _ = try? ControlClient.ask(request, socket: socket) }
}
