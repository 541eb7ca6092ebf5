import Glibc
import PinfixControl
import PinfixLinux
import PinfixSettings
import PinfixText

/// Brings PROBLEMS.txt on the card up to date.
package struct NoteWriter {
    /// For how many seconds the Wi-Fi chip may take to load its firmware and start the network.
    private static let hotspotPatience: Int = 60
    private static let noHotspot: String =
        "The hotspot did not start. This board may have no Wi-Fi chip, or one that the card has no firmware for. "
        + "Set 'usb-copy = yes' to get the results on a stick."

    private let root: String
    private let socket: String

    /// `root` is the folder that stands for `/`.
    package init(settings: Settings, root: String) {
        self.root = root
        socket = settings.socket
    }

    package func run() throws(Failure) {
        let path = "\(root)\(CardPaths.drive)/\(ProblemNote.name)"
        guard Files.exists(path) else { return }
        // The user may cut the power as soon as the LED shows a mistake, so nothing is waited for then.
        let lacksHotspot = try problems().isEmpty && !waitForHotspot()
        let note = ProblemNote(problems: try problems() + (lacksHotspot ? [Self.noHotspot] : []))
        let file = try FixedFile(path)
        try file.overwrite(with: note.bytes(filling: file.size))
    }

    /// The extracts' problems are the indexer's own list from its last run. The service hears of them only some time
    /// after each boot, so its list would have the note written twice in every boot.
    private func problems() throws(Failure) -> [String] {
        let status = try ControlClient.ask(.status, socket: socket)
        // Root must not follow a link that the service's user may have put there.
        let list = try? File(reading: "\(root)\(Settings.defaultIndex)/\(MapChores.problemsName)", flags: O_NOFOLLOW)
        let mapProblems = String(decoding: (try? list?.bytes(in: 0..<ProblemNote.size)) ?? [], as: UTF8.self)
        let texts = [status.settingsProblem, status.gpioProblem, mapProblems].compactMap { $0 }
        return texts.flatMap { $0.split(separator: "\n") }.map { String($0) }
    }

    /// Returns false if the hotspot is turned on and does not come up.
    private func waitForHotspot() -> Bool {
        guard Files.exists(root + CardPaths.hotspot) else { return true }
        for _ in 0..<Self.hotspotPatience {
            if Files.attribute(root + "/sys/class/net/wlan0/operstate") == "up" { return true }
            sleep(1)
        }
        return false
    }
}
