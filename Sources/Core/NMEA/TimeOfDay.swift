/// Arithmetic on times of day, which are milliseconds since midnight.
package enum TimeOfDay {
    @inlinable package static var day: Int32 { 86_400_000 }

    /// How many milliseconds `time` is ahead of `other`, by the shorter way round midnight. It is negative if `time` is
    /// behind.
    @inlinable package static func lead(of time: Int32, over other: Int32) -> Int32 {
        let difference = time &- other
        if difference > day / 2 { return difference &- day }
        if difference < -day / 2 { return difference &+ day }
        return difference
    }
}
