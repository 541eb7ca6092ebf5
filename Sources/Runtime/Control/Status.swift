import Geo
import PinfixLocation
import PinfixReceiver

/// Where things stand in the service now.
package struct Status: Equatable, Sendable {
    package enum State: String, Sendable {
        case idle, searching, done, error, tracking, lost, paused
        case notRunning = "not-running"

        package init(_ phase: Locator.Phase) {
            switch phase {
            case .idle: self = .idle
            case .searching: self = .searching
            case .done: self = .done
            case .failed: self = .error
            case .tracking: self = .tracking
            case .lost: self = .lost
            case .paused: self = .paused
            }
        }
    }

    /// How the time is reaching chrony.
    package struct Chrony: Equatable, Sendable {
        package enum State: String, Sendable {
            /// The receiver has no time that can be trusted.
            case waiting
            /// chrony's socket took the latest sample.
            case sending
            /// chrony's socket refused the latest sample.
            case failing
        }

        package var state: State
        /// How many samples chrony's socket has taken.
        package var samples: Int
        /// Why the feed is waiting or failing, and what to do.
        package var message: String?

        package init(state: State, samples: Int, message: String?) {
            self.state = state
            self.samples = samples
            self.message = message
        }
    }

    package var state: State
    package var time: Timestamp
    /// Whether `time` comes from a system clock that nothing has set.
    package var isClockUnsynced: Bool = false
    package var mode: Mode?
    /// Nil unless a region is to be watched.
    package var watch: WatchState?
    /// The circle of the most urgent watch, and where the boat lies in it. Nil unless a watch is running.
    package var watchDetail: WatchDetail?
    /// The error in force. If there are several, it is the one to mend first.
    package var problem: Problem?
    /// A problem with the journal that causes no write error, such as a journal in RAM that is lost at power-off.
    package var warning: Problem?
    /// Why the open port gives no NMEA yet. It becomes an error only when the search ends.
    package var waiting: Diagnosis?
    package var link: Link?
    /// The named pipe that the service keeps open between searches.
    package var heldPipe: String?
    package var satellites: [Satellite] = []
    /// The time until the next retry, or the next search of mode `significant`.
    package var nextSearch: Duration?
    /// The longest that the wait for a steady position can still take.
    package var warmUpLeft: Duration?
    /// The best fix so far, or else the last known one.
    package var position: Event?
    /// The age of `position`.
    package var age: Age?
    /// Which GPIO lines are missing or busy.
    package var gpioProblem: String?
    /// Which hooks are failing, and how.
    package var hookProblem: String?
    /// The mistakes in the settings that the service runs with. Unlike `problem`, a press of the button leaves them.
    package var settingsProblem: String?
    /// Which extract of the card is being indexed, and how far that is.
    package var indexing: String?
    /// Which extracts of the card have no index, and why.
    package var mapProblem: String?
    /// The journal's absolute path.
    package var journal: String?
    /// Nil unless the time is sent to chrony.
    package var chrony: Chrony?
    /// How many of gpsd's clients are connected. Nil unless they are served.
    package var gpsdClients: Int?

    package init(_ state: State, at time: Timestamp) {
        self.state = state
        self.time = time
    }
}
