import PinfixBoards
import PinfixLinux
import PinfixText

/// The files from which plain Debian's package raspi-firmware writes config.txt and cmdline.txt anew, at each update
/// of the kernel or the initramfs. Setup's changes last only if they are made here too.
///
/// Raspberry Pi OS has a package and a script of the same names, but they leave both boot files alone.
struct DebianFirmware {
    private static let scriptPath: String = "/etc/kernel/postinst.d/z50-raspi-firmware"
    /// The script begins each config.txt with a comment, of which one line begins like this.
    private static let notice: String = "# It is automatically generated upon install or update"
    /// The script writes this line in each config.txt, and then the contents of `customPath`.
    private static let ownConfig: [UInt8] = Array("enable_uart=1\n".utf8)
    private static let customPath: String = "/etc/default/raspi-firmware-custom"
    /// The script ends each cmdline.txt with the contents of this file.
    private static let extraWordsPath: String = "/etc/default/raspi-extra-cmdline"
    private static let consoles: DefaultsVariable = DefaultsVariable(
        path: "/etc/default/raspi-firmware", name: "CONSOLES")
    private static let screen: String = "tty0"

    private let tree: Tree

    /// Returns nil on a system that does not write its boot files anew.
    init?(in tree: Tree, configPath: String) {
        let lines = tree.lines(of: configPath) + tree.lines(of: Self.scriptPath)
        guard lines.contains(where: { $0.hasPrefix(Self.notice) }) else { return nil }
        self.tree = tree
    }

    /// Whether the next cmdline.txt that the script writes will have a console on one of `ports`.
    func putsConsole(on ports: [String]) -> Bool {
        let consoles = Self.consoles.words(in: (try? tree.read(Self.consoles.path)) ?? [])
        return Self.consoles(consoles, freeing: ports) != consoles
    }

    func prepare(board: Board?, headerPorts: [String], in plan: inout Plan) throws(Failure) {
        if !headerPorts.isEmpty {
            try plan.set(Self.consoles) { Self.consoles($0, freeing: headerPorts) }
        }
        for word in KernelCommandLine(try tree.read(Self.extraWordsPath) ?? []).claims(on: headerPorts) {
            plan.notes.append(
                "Take \(word.cited) out of \(Self.extraWordsPath), or the next kernel update puts it in cmdline.txt.")
        }
        let custom = try tree.read(Self.customPath)
        let missing = config(Self.ownConfig + (custom ?? []), on: board).missing(board?.configLines ?? [])
        plan.replace(Self.customPath, holding: custom, with: config(custom ?? [], on: board).adding(missing))
    }

    /// It needs no instance, because the package may have been removed since setup.
    static func undo(setupsLines: [String], in plan: inout Plan) throws(Failure) {
        try plan.restore(consoles)
        guard let custom = try plan.tree.read(customPath) else { return }
        plan.replace(customPath, holding: custom, with: ConfigMarks.removing(from: custom, setupsLines: setupsLines))
    }

    private func config(_ bytes: [UInt8], on board: Board?) -> FirmwareConfig {
        FirmwareConfig(bytes, board: board) { name in try? tree.read("/boot/firmware/" + name) }
    }

    /// The user's consoles, such as `ttyS1,115200`, without those on `ports`.
    ///
    /// `auto`, the default, means the screen and every UART. A kernel that is given no console takes the header's UART.
    private static func consoles(_ consoles: [String]?, freeing ports: [String]) -> [String] {
        let kept = (consoles ?? []).filter { console in
            console != "auto" && !ports.contains(String(console.prefix { $0 != "," }))
        }
        return kept.isEmpty ? [screen] : kept
    }
}
