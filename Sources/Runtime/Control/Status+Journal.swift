import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux

extension Status {
    /// With no service to ask, the journal still says where the box was. This waits for the disk.
    package init(withoutServiceFrom journal: String) {
        let history = History(endOf: journal)
        let now = KernelClock().moment
        self.init(.notRunning, at: now.wall)
        position = history.lastPosition
        age = history.age(at: now)
    }
}
