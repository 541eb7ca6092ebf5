import Geo
import PinfixLinux

/// Shows a build's progress and the time left on standard error.
///
/// On a terminal it draws a bar. Elsewhere, as in a log, it writes a line every half minute.
package final class ProgressBar {
    private static let secondsBetweenBars: Double = 0.1
    private static let secondsBetweenLines: Double = 30
    /// Below this share of the work, the time so far says too little to estimate the rest.
    private static let leastShareToEstimate: Double = 0.005
    private static let widestBar: Int = 40
    /// The columns that the brackets, the percentage and the time left need.
    private static let columnsForText: Int = 28
    /// The ANSI sequence that erases the rest of the line.
    private static let eraseToEnd: String = "\u{1B}[K"

    private let start: Duration = Clocks.monotonic
    private let isTerminal: Bool = Descriptor.standardError.isTerminal
    /// When progress was last shown, in seconds since the start.
    private var lastShown: Double?

    package init() {}

    package var elapsedSeconds: Double { (Clocks.monotonic - start).inSeconds }

    /// `share` is the share of the work that is done, from 0 to 1.
    package func show(_ share: Double) {
        let now = elapsedSeconds
        guard isDue(at: now) else { return }
        lastShown = now
        var timeLeft = "time left unknown"
        if share >= Self.leastShareToEstimate { timeLeft = Self.spelled(seconds: now * (1 - share) / share) + " left" }
        let status = "\(Int(share * 100))%, \(timeLeft)"
        guard isTerminal else { return Console.warn(status) }
        try? Descriptor.standardError.write("\r[\(Self.bar(filledTo: share))] \(status)\(Self.eraseToEnd)")
    }

    /// Erases the bar, so that other output can take its line.
    package func clear() {
        if isTerminal, lastShown != nil { try? Descriptor.standardError.write("\r" + Self.eraseToEnd) }
        lastShown = nil
    }

    private func isDue(at now: Double) -> Bool {
        guard isTerminal else { return now - (lastShown ?? 0) >= Self.secondsBetweenLines }
        guard let lastShown else { return true }
        return now - lastShown >= Self.secondsBetweenBars
    }

    private static func bar(filledTo share: Double) -> String {
        var width = widestBar
        // A serial console reports 0 columns.
        if let columns = Descriptor.standardError.terminalSize?.columns, columns > 0 {
            width = min(max(columns - columnsForText, 0), widestBar)
        }
        let filled = min(Int(share * Double(width)), width)
        return String(repeating: "#", count: filled) + String(repeating: "-", count: width - filled)
    }

    private static func spelled(seconds: Double) -> String {
        let wholeSeconds = Int(seconds.rounded(.up))
        if wholeSeconds < 90 { return "\(wholeSeconds) s" }
        let minutes = (wholeSeconds + 30) / 60
        if minutes < 90 { return "\(minutes) min" }
        return "\(minutes / 60) h \(minutes % 60) min"
    }
}
