import Glibc
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup

extension Command {
    /// `pinfix-usb-copy@.service` runs this as root. A udev rule from `pinfix setup` starts that unit for each stick.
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
        // Ignore any mistake in the settings here. `pinfix collect` reports it in notes.txt.
        return try USBCopy(stick: stick, socket: try tree.settings(flags: arguments.settings).settings.socket).run()
    }
}

private struct USBCopy {
    private static let folder: String = "/run/pinfix-usb-copy"
    private static let mountPoint: String = folder + "/stick"
    /// For how many seconds the LED shows the outcome at most. A stick that is left in must not hide its other codes.
    private static let longestSignal: Int = 300

    private let stick: Stick
    private let socket: String
    /// This folder is locked during a copy. Only one copy runs at a time, so it is clear which one the LED shows.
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
            let cause =
                stick.isPresent ? error.message : "The stick was pulled early. Plug it in again, and wait for the LED."
            let message = "The copy to \(stick.path) failed. \(cause)"
            Console.warn(message)
            // Raspberry Pi OS keeps the system's log in memory, so only pinfix's own journal outlasts a power-off.
            tell(.noteCopyFailure(message))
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

    /// Runs `pinfix collect` as the service's user. That user can put links beside the journal, and root would follow
    /// them to files that the user may not read.
    private func collect(with program: String) throws(Failure) {
        let asService = ["setpriv", "--reuid", Sandbox.user, "--regid", Sandbox.group, "--init-groups"]
        let output = try File(scratchIn: Self.folder, name: "the messages of pinfix collect")
        let child: Child
        do throws(Errno) {
            child = try Child(
                asService + [program, "collect", Self.mountPoint], environment: Environment.all, input: [],
                output: output.descriptor)
        } catch {
            throw Failure(.unavailable, "Cannot run setpriv: \(error.reason).", remedy: "Install util-linux.")
        }
        while true {
            sleep(1)
            switch child.reap() {
            case nil: tell(.copying)
            case .exited(status: 0)?: return try messages(in: output).forEach(Console.warn)
            case .exited?:
                throw Failure(.inputOutput, try messages(in: output).last ?? "pinfix collect gave no reason.")
            case .signalled?:
                throw Failure(
                    .inputOutput, "pinfix collect was killed, perhaps because memory ran out.", remedy: "Try again.")
            }
        }
    }

    /// The lines that `pinfix collect` has printed, without the program's name before them.
    private func messages(in output: File) throws(Failure) -> [String] {
        let text = String(decoding: try output.bytes(in: 0..<output.status().size), as: UTF8.self)
        return text.split(separator: "\n").map { String($0.dropFirst($0.hasPrefix("pinfix: ") ? "pinfix: ".count : 0)) }
    }

    /// Keeps the outcome on the LED until the stick is pulled, or another copy begins.
    private func signal(_ outcome: ControlRequest) {
        for second in 0..<Self.longestSignal {
            flock(turn.number, LOCK_UN)
            // Give a waiting copy time to take the lock. It may be for another partition of this stick, which is then
            // not yet safe to pull.
            usleep(second == 0 ? 200_000 : 1_000_000)
            guard flock(turn.number, LOCK_SH | LOCK_NB) == 0, second == 0 || stick.isPresent else { return }
            tell(outcome)
        }
    }

    /// Tells the service how the copy is going. The copy goes on if no service is running.
    private func tell(_ request: ControlRequest) { _ = try? ControlClient.ask(request, socket: socket) }
}
