import Geo
import PinfixLinux
import PinfixRecords

/// The time for a record that a command writes now.
package struct CommandTime {
    package let time: Timestamp
    /// False for the time of a system clock that nothing has set.
    package let isSet: Bool

    /// The receiver's time carried on, if `position` is from this boot, and otherwise the system's.
    package init(after position: Record?) {
        if let position, position.time.date != nil, position["clock"] == nil, let boot = position.text("boot"),
            boot == Clocks.bootID,
            let uptime = position.number("uptime_s"), (0...Clocks.monotonic.inSeconds).contains(uptime)
        {
            var carried = position.time.advanced(by: Clocks.monotonic - .seconds(uptime))
            carried.millisecondOfDay -= carried.millisecondOfDay % 1000
            time = carried
            isSet = true
        } else {
            time = Timestamp(unixMilliseconds: Clocks.wall.components.seconds * 1000)
            isSet = Clocks.wallIsSynchronised
        }
    }
}
