import Geo
import PinfixLinux
import PinfixText

/// A bar with the time left, on standard error. Where that is no terminal, a line every half minute.
final class ProgressBar {
    private let start: Duration = Clocks.monotonic
    private let isTerminal: Bool = Descriptor.standardError.isTerminal
    private var lastShown: Double?

    /// In seconds.
    var elapsed: Double { (Clocks.monotonic - start).inSeconds }

    func show(_ share: Double) {
        let now = elapsed
        guard isTerminal ? lastShown.map({ now - $0 >= 0.1 }) ?? true : now - (lastShown ?? 0) >= 30 else { return }
        lastShown = now
        let left = share < 0.005 ? "time left unknown" : Self.spelled(seconds: now * (1 - share) / share) + " left"
        let status = "\(Int(share * 100))%, \(left)"
        guard isTerminal else { return Console.warn(status) }
        let columns = Descriptor.standardError.terminalSize?.columns ?? 0
        let width = columns == 0 ? 40 : min(max(columns - 28, 0), 40)
        let filled = min(Int(share * Double(width)), width)
        let bar = String(repeating: "#", count: filled) + String(repeating: "-", count: width - filled)
        try? Descriptor.standardError.write("\r[\(bar)] \(status)\u{1B}[K")
    }

    func clear() {
        if isTerminal, lastShown != nil { try? Descriptor.standardError.write("\r\u{1B}[K") }
        lastShown = nil
    }

    private static func spelled(seconds: Double) -> String {
        let whole = Int(seconds.rounded(.up))
        let minutes = (whole + 30) / 60
        return whole < 90 ? "\(whole) s" : minutes < 90 ? "\(minutes) min" : "\(minutes / 60) h \(minutes % 60) min"
    }
}
