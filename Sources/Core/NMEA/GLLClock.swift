/// Detects stray GLL sentences. Some receivers send GLL with a time that is stuck, or in local time, beside other
/// sentences whose time is right. Times are milliseconds since midnight.
struct GLLClock {
    /// A GLL that is further than this from the other sentences is stray. Every time zone's offset is larger.
    private static var longestLead: Int32 { 60_000 }
    /// After this many stray GLLs in a row, the other sentences must have stopped, so GLL's time is believed.
    private static var longestRun: Int { 12 }
    private static var second: Int32 { 1000 }

    /// The latest time that was believed. It is nil until a GGA, GNS or RMC has stated one.
    private var believed: Int32?
    /// The time of the previous GLL.
    private var previous: Int32?
    /// How many stray GLLs have come since the last other position sentence.
    private var run: Int = 0

    /// Takes the time of a GGA, GNS or RMC.
    @inline(__always) mutating func noteOther(at time: Int32) {
        believed = time
        run = 0
    }

    /// Takes the time of a GLL, and returns whether to drop the sentence. `repeatsPlace` says whether it states exactly
    /// the place of the pending epoch.
    @inline(__always) mutating func isStray(_ time: Int32, repeatsPlace: @autoclosure () -> Bool) -> Bool {
        let isStuck = time == previous
        previous = time
        guard let latest = believed, time != latest else { return false }
        let lead = TimeOfDay.lead(of: time, over: latest)
        // A short step back is stray only at the same place. At a new place, the receiver has set its clock back.
        guard isStuck || abs(lead) > Self.longestLead || (lead <= -Self.second && repeatsPlace()) else {
            believed = time
            return false
        }
        run &+= 1
        if run >= Self.longestRun { believed = nil }
        return true
    }

    /// Whether a GLL that began an epoch is shown to be stray by the time of the GGA, GNS or RMC after it.
    func wasStray(_ time: Int32, before next: Int32) -> Bool {
        let lead = TimeOfDay.lead(of: time, over: next)
        return lead > Self.second || (believed == nil && lead < -Self.longestLead)
    }
}
