/// Tells a GLL with a time of its own from one whose time is stuck, or local.
struct GLLClock {
    /// In milliseconds. No time zone is this near.
    private static var longestLead: Int32 { 60_000 }
    /// After this many stray GLLs in a row, the other sentences have stopped and GLL's time is all there is.
    private static var longestRun: Int { 12 }

    /// The latest time that was believed, once a GGA, GNS or RMC has stated one.
    private var believed: Int32?
    private var previous: Int32?
    private var run: Int = 0

    @inline(__always) mutating func noteOther(at time: Int32) {
        believed = time
        run = 0
    }

    @inline(__always) mutating func isStray(_ time: Int32, repeatsPlace: @autoclosure () -> Bool) -> Bool {
        let isStuck = time == previous
        previous = time
        guard let latest = believed, time != latest else { return false }
        let lead = Self.lead(of: time, over: latest)
        // A short step back to another place is a clock that has been set.
        guard isStuck || abs(lead) > Self.longestLead || (lead <= -1000 && repeatsPlace()) else {
            believed = time
            return false
        }
        run &+= 1
        if run >= Self.longestRun { believed = nil }
        return true
    }

    /// Whether a GLL that began an epoch is shown to be stray by the time of the GGA, GNS or RMC after it.
    func wasStray(_ time: Int32, before next: Int32) -> Bool {
        let lead = Self.lead(of: time, over: next)
        return lead > 1000 || (believed == nil && lead < -Self.longestLead)
    }

    /// The shorter way round midnight.
    private static func lead(of time: Int32, over other: Int32) -> Int32 {
        let day: Int32 = 86_400_000
        let ahead = time &- other
        return ahead > day / 2 ? ahead &- day : ahead <= -day / 2 ? ahead &+ day : ahead
    }
}
