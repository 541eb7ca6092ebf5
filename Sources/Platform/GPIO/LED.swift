import Geo
import Glibc
import PinfixLinux
import PinfixText

/// What the LED says.
package enum Indication: Hashable, Sendable {
    case idle
    case searching
    case done(missedAccuracy: Bool)
    case tracking
    /// A watched region has been left, or cannot be watched.
    case alarm
    /// A stick is being written.
    case copying
    /// It has its copy, and is unmounted.
    case safeToPull
    case error(code: Code)

    /// The raw value is the number of flashes in a group.
    package enum Code: Int, Sendable, CaseIterable {
        case receiver = 2
        case noSignal = 3
        case journal = 4
        case settings = 5
        case copy = 6
    }

    /// The LED's level at `now` for a pattern that began at `start`, and when that level ends.
    package func light(at now: Instant, since start: Instant) -> Light {
        rhythm?.light(at: now, since: start) ?? Light(isOn: false, until: nil)
    }

    private var rhythm: Rhythm? {
        switch self {
        case .idle: nil
        case .searching: Rhythm(period: 1000, pulses: 1, width: 500, spacing: 1000)
        case .tracking: Rhythm(period: 5000, pulses: 1, width: 100, spacing: 5000)
        // Faster than a search, and with none of the gaps of an error code.
        case .alarm: Rhythm(period: 250, pulses: 1, width: 125, spacing: 250)
        case .copying: Rhythm(period: 2000, pulses: 10, width: 50, spacing: 100)
        case .safeToPull: Rhythm(period: 4000, pulses: 1, width: 2000, spacing: 4000)
        // The winks come late in the period, so that success shows at once as a steady light.
        case .done(let missedAccuracy):
            Rhythm(period: 5000, pulses: missedAccuracy ? 2 : 1, width: 150, spacing: 400, lead: 4000, restsOn: true)
        case .error(let code):
            Rhythm(period: Int64(code.rawValue) * 400 + 1600, pulses: Int64(code.rawValue), width: 150, spacing: 400)
        }
    }
}

/// A flicker, too quick to be taken for an error code, that says "tagged".
package enum Acknowledgement {
    private static let length: Duration = .milliseconds(900)
    private static let rhythm: Rhythm = Rhythm(period: 100, pulses: 1, width: 50, spacing: 100)

    /// Nil once it is over.
    package static func light(at now: Instant, since start: Instant) -> Light? {
        now - start < length ? rhythm.light(at: now, since: start) : nil
    }
}

package struct Light: Equatable, Sendable {
    package var isOn: Bool
    /// The next change, if there is one.
    package var until: Instant?
}

/// A group of equal pulses in each period. Times are milliseconds.
private struct Rhythm {
    var period: Int64
    var pulses: Int64
    var width: Int64
    var spacing: Int64
    var lead: Int64 = 0
    var restsOn: Bool = false

    func light(at now: Instant, since start: Instant) -> Light {
        let elapsed = max(0, (now - start).wholeMilliseconds)
        let groupStart = elapsed - elapsed % period + lead
        for pulse in 0..<pulses {
            let begins = groupStart + pulse * spacing
            if elapsed < begins { return Light(isOn: restsOn, until: start + .milliseconds(begins)) }
            if elapsed < begins + width { return Light(isOn: !restsOn, until: start + .milliseconds(begins + width)) }
        }
        return Light(isOn: restsOn, until: start + .milliseconds(groupStart + period))
    }
}

/// The board's own LED, borrowed from the kernel trigger that drives it and given back afterwards.
final class ActivityLED: OutputPin {
    private let brightness: Descriptor
    private let activeLow: Bool
    private let triggerPath: String
    private let formerTrigger: String
    private let memoryPath: String?
    // The kernel takes anything above an LED's maximum as its maximum.
    private let levels: (low: ArraySlice<UInt8>, high: ArraySlice<UInt8>) = (
        ArraySlice("0\n".utf8), ArraySlice("255\n".utf8)
    )

    /// The trigger is noted in `memoryFolder`, so that the next run can give it back if this one is killed.
    init(
        names: [String], in classFolder: String = "/sys/class/leds", activeLow: Bool, memoryFolder: String?
    ) throws(Failure) {
        guard let folder = names.map({ classFolder + "/" + $0 }).first(where: Files.exists) else {
            throw Failure(
                .unavailable, "No activity LED is known on this board.", remedy: "Wire an LED to a GPIO line.")
        }
        self.activeLow = activeLow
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
                "Cannot write to \(folder.printable): \(error.reason).", remedy: "Run 'sudo pinfix setup' to allow it.")
        }
        try? set(false)
    }

    deinit {
        try? Self.write(formerTrigger, to: triggerPath)
        if let memoryPath { try? Files.remove(memoryPath) }
    }

    func set(_ isActive: Bool) throws(Errno) { try brightness.write(isActive == activeLow ? levels.low : levels.high) }

    /// The kernel lists every trigger, and puts the one in use in brackets.
    private static func chosen(among triggers: String) -> String {
        triggers.words.first { $0.hasPrefix("[") }.map { String($0.dropFirst().dropLast()) } ?? "none"
    }

    private static func write(_ trigger: String, to path: String) throws(Errno) {
        try Descriptor(path: path, flags: O_WRONLY | O_TRUNC).write(trigger + "\n")
    }
}
