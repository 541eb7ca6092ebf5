import Glibc
import PinfixBoards
import PinfixLinux
import PinfixText

/// The board's own LED, driven through /sys/class/leds. Normally a kernel trigger, such as card activity, drives it.
/// This class switches that trigger off, and restores it on release.
final class ActivityLED: OutputPin {
    static let classFolder: String = "/sys/class/leds"

    private let brightness: Descriptor
    private let activeLow: Bool
    private let triggerPath: String
    private let formerTrigger: String
    private let memoryPath: String?
    /// What is written to `brightness`. The kernel lowers 255 to the LED's own maximum.
    private let levels: (low: ArraySlice<UInt8>, high: ArraySlice<UInt8>) = (
        ArraySlice("0\n".utf8), ArraySlice("255\n".utf8)
    )

    /// Uses the first of `names` that exists. The trigger's name is saved in `memoryFolder`, so that the next run can
    /// restore it if this one is killed.
    init(
        names: [String], in classFolder: String = classFolder, activeLow: Bool, memoryFolder: String?
    ) throws(Failure) {
        guard let folder = names.map({ classFolder + "/" + $0 }).first(where: Files.exists) else {
            throw Failure(
                .unavailable, "No activity LED is known on this board.", remedy: "Wire an LED to a GPIO line.")
        }
        self.activeLow = activeLow
        triggerPath = folder + "/trigger"
        memoryPath = memoryFolder.map { $0 + "/activity-trigger" }
        let remembered = memoryPath.flatMap(Files.attribute)
        formerTrigger = remembered ?? Self.activeTrigger(among: Files.attribute(triggerPath) ?? "")
        do throws(Errno) {
            brightness = try Descriptor(path: folder + "/brightness", flags: O_WRONLY)
            if let memoryPath, remembered == nil { try? Files.replace(memoryPath, with: Array(formerTrigger.utf8)) }
            try Self.write("none", to: triggerPath)
        } catch {
            throw Failure(
                .permission, "Cannot write to \(folder.printable): \(error.reason).",
                remedy: "Join the group 'gpio', or use sudo. For the service, set 'led = activity' and run "
                    + "'sudo pinfix setup'.")
        }
        try? set(false)
    }

    deinit {
        try? Self.write(formerTrigger, to: triggerPath)
        if let memoryPath { try? Files.remove(memoryPath) }
    }

    func set(_ isActive: Bool) throws(Errno) {
        let isHigh = isActive != activeLow
        try brightness.write(isHigh ? levels.high : levels.low)
    }

    /// Returns the trigger that is in use. The kernel lists all of them, as in `none [mmc0] cpu`.
    private static func activeTrigger(among triggers: String) -> String {
        triggers.words.first { $0.hasPrefix("[") }.map { String($0.dropFirst().dropLast()) } ?? "none"
    }

    private static func write(_ trigger: String, to path: String) throws(Errno) {
        try Descriptor(path: path, flags: O_WRONLY | O_TRUNC).write(trigger + "\n")
    }
}

extension PanelDefaults {
    /// The defaults without the board's own LED, if this machine lacks it. A compute module's carrier board may have
    /// none. That is a problem only if the settings ask for it.
    package var onThisMachine: PanelDefaults {
        let hasOwnLED = activityLEDs.contains { Files.exists(ActivityLED.classFolder + "/" + $0) }
        var defaults = self
        if led == .activity, !hasOwnLED { defaults.led = .unused }
        return defaults
    }
}
