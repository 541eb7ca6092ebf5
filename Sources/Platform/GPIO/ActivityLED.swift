import Glibc
import PinfixLinux
import PinfixText

/// The board's own LED, borrowed from the kernel trigger that drives it and given back afterwards.
final class ActivityLED: OutputPin {
    private let brightness: Descriptor
    private let triggerPath: String
    private let formerTrigger: String
    private let memoryPath: String?
    // The kernel takes anything above an LED's maximum as its maximum.
    private let levels: (off: ArraySlice<UInt8>, on: ArraySlice<UInt8>) = (
        ArraySlice("0\n".utf8), ArraySlice("255\n".utf8)
    )

    /// The trigger is noted in `memoryFolder`, so that the next run can give it back if this one is killed.
    init(names: [String], in classFolder: String = "/sys/class/leds", memoryFolder: String?) throws(Failure) {
        guard let folder = names.map({ classFolder + "/" + $0 }).first(where: Files.exists) else {
            throw Failure(.unavailable, "No activity LED is known on this board. Wire an LED to a GPIO line.")
        }
        triggerPath = folder + "/trigger"
        memoryPath = memoryFolder.map { $0 + "/activity-trigger" }
        let remembered = memoryPath.flatMap(Files.attribute)
        formerTrigger = remembered ?? Self.chosen(among: Files.attribute(triggerPath) ?? "")
        do throws(Errno) {
            brightness = try Descriptor(path: folder + "/brightness", flags: O_WRONLY)
            if let memoryPath, remembered == nil { try? Files.replace(memoryPath, with: Array(formerTrigger.utf8)) }
            try Self.write("none", to: triggerPath)
        } catch {
            throw Failure(
                .permission,
                "Cannot write to \(folder.printable): \(error.reason). Run 'sudo pinfix setup' to allow it.")
        }
        try? set(false)
    }

    deinit {
        try? Self.write(formerTrigger, to: triggerPath)
        if let memoryPath { try? Files.remove(memoryPath) }
    }

    func set(_ isActive: Bool) throws(Errno) { try brightness.write(isActive ? levels.on : levels.off) }

    /// The kernel lists every trigger, and puts the one in use in brackets.
    private static func chosen(among triggers: String) -> String {
        triggers.words.first { $0.hasPrefix("[") }.map { String($0.dropFirst().dropLast()) } ?? "none"
    }

    private static func write(_ trigger: String, to path: String) throws(Errno) {
        try Descriptor(path: path, flags: O_WRONLY | O_TRUNC).write(trigger + "\n")
    }
}
