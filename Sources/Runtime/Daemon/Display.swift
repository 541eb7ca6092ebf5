import Geo
import PinfixControl
import PinfixEngine
import PinfixGPIO
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixText

/// The state that people are shown: on the LED, in systemd's status line, and by `pinfix status`.
///
/// It lags behind the session until the session's records are on the disk, so that it never shows what a power cut
/// could take back.
struct Display {
    /// What is wrong with the settings. It is shown until a press of the button or a good reload.
    var settingsProblem: Problem?
    var copySignal: CopySignal = CopySignal()
    var mapSignal: MapSignal = MapSignal()
    private(set) var snapshot: Session.Snapshot
    /// A later snapshot, which is shown once the records up to its mark are safe.
    private var next: (snapshot: Session.Snapshot, mark: Recorder.Mark)?
    private(set) var journalFailure: Failure?
    /// Whether the buzzer should sound.
    private(set) var isSounding: Bool = false
    private var isAlarming: Bool = false
    private var hasTagFailed: Bool = false

    init(_ snapshot: Session.Snapshot) { self.snapshot = snapshot }

    mutating func update(from session: Session, recorder: Recorder, hasTagFailed: Bool, at now: Instant) {
        // An alarm is shown at once, without waiting for the disk.
        isAlarming = session.status.watch?.cause != nil
        isSounding = session.status.watch?.isSounding == true
        journalFailure = recorder.journal?.failure
        self.hasTagFailed = hasTagFailed
        copySignal.advance(to: now)
        defer { mapSignal.advance(to: now, phase: snapshot.phase) }
        // A search claims no result, so it is shown at once too.
        if recorder.isSettled || session.status.phase == .searching {
            snapshot = session.snapshot
            next = nil
            return
        }
        if let next {
            guard recorder.isSafe(next.mark) else { return }
            snapshot = next.snapshot
        }
        next = (session.snapshot, recorder.mark)
    }

    var state: Status.State { journalFailure == nil ? Status.State(snapshot.phase) : .error }

    /// The problem to mend first.
    var problem: Problem? {
        if let journalFailure { return Problem(.journal, journalFailure.message) }
        return snapshot.problem ?? settingsProblem
    }

    /// What the LED shows. The conditions are in order of importance.
    var indication: Indication {
        if isAlarming { return .alarm }
        if let copy = copySignal.indication { return copy }
        if journalFailure != nil { return .error(code: .journal) }
        if settingsProblem != nil || mapSignal.showsFailure { return .error(code: .settings) }
        if hasTagFailed { return .error(code: .noSignal) }
        if mapSignal.showsWork { return .indexing }
        return switch snapshot.phase {
        case .idle: .idle
        case .searching, .lost: .searching
        case .done(let missedAccuracy): .done(missedAccuracy: missedAccuracy)
        case .tracking, .paused: .tracking
        case .failed(.receiver), .failed(.noPosition): .error(code: .receiver)
        case .failed(.noSignal): .error(code: .noSignal)
        }
    }

    /// The line for `systemctl status`. Any user can read it, so it names no place.
    var systemdLine: String {
        guard let problem else { return state.rawValue }
        // Every user can read this line, and a mistake in a region may quote its position.
        if problem.code == .settings { return state.rawValue + ": The settings have a mistake. See 'pinfix status'." }
        return state.rawValue + ": " + problem.message.printable
    }
}
