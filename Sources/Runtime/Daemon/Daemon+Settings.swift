import Geo
import PinfixBoards
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixHooks
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// A reading of the settings that is under way on another thread.
struct Reload {
    /// A command that follows a reload expects the new settings, so it is held back, but for no longer than this.
    static let longestHold: Duration = .seconds(1)

    let job: Job<Result<Configuration, Failure>>
    let holdEnd: Instant
    var heldCommands: [Daemon.Command] = []
    /// Set if another reload was asked for meanwhile. The files may have changed since this one read them.
    var isOutdated: Bool = false
}

// How the settings take effect, at the start and at each reload.
extension Daemon {
    /// Gives each part its share of `configuration`. Of the warnings, only those that are new are recorded.
    func applyConfiguration(knownWarnings: [Problem], at now: Instant) {
        session.apply(settings.locator)
        engine.switchesPower = settings.panel.switchesPower
        announcer.hooks.apply(settings, at: now)
        recorder.journal?.settings = configuration.journal
        recorder.defersWrites = settings.locator.defersWrites
        recorder.latestPath =
            server == nil ? configuration.latestPaths.withoutSocket : configuration.latestPaths.withSocket
        let newWarnings = configuration.warnings.filter { !knownWarnings.contains($0) }
        for problem in newWarnings + sharing.apply(settings) { record(.warning(problem), at: now) }
    }

    func reportSettingsProblem(_ message: String, at now: Instant) {
        let problem = Problem(.settings, message)
        display.settingsProblem = problem
        record(.error(problem), at: now)
    }

    func reportMissingLines(at now: Instant) {
        for message in announcer.panel.problems { record(.warning(Problem(.gpio, message)), at: now) }
    }

    func beginReload(at now: Instant) {
        guard reload == nil else {
            reload?.isOutdated = true
            return
        }
        let job = Job(on: machine.worker) { [load = machine.loadConfiguration] in
            Result { () throws(Failure) in try load() }
        }
        reload = Reload(job: job, holdEnd: now + Reload.longestHold)
    }

    /// Applies the settings once they have been read, and then obeys the commands that were held back for them.
    func advanceReload(_ poller: inout Poller, at now: Instant) {
        guard let running = reload else { return }
        if let outcome = running.job.result {
            reload = nil
            if running.isOutdated { beginReload(at: now) } else { finishReload(with: outcome, at: now) }
        } else if running.holdEnd <= now {
            reload?.heldCommands = []
        } else {
            poller.wake(at: running.holdEnd)
            return running.job.watch(with: &poller)
        }
        for command in running.heldCommands { obey(command, at: now) }
        reload?.job.watch(with: &poller)
        if let reload, now < reload.holdEnd { poller.wake(at: reload.holdEnd) }
    }

    private func finishReload(with outcome: Result<Configuration, Failure>, at now: Instant) {
        do throws(Failure) {
            let new = try outcome.get()
            if let mistake = new.mistake { throw mistake }
            if new.settings.socket != settings.socket { server = try machine.makeServer(new.settings.socket) }
            replaceConfiguration(with: new, at: now)
        } catch {
            reportSettingsProblem(error.message + " The old settings stay.", at: now)
        }
        replies.noteReloaded(mark: recorder.mark)
    }

    /// The source and the GPIO lines are made anew only if their settings have changed, as that interrupts them.
    private func replaceConfiguration(with new: Configuration, at now: Instant) {
        let old = configuration
        configuration = new
        // A stick that has been pulled out must not end the watch that it holds.
        if new.awaitsRegionsDisk { configuration.setRegions(old.settings.locator.regions) }
        display.settingsProblem = nil
        announcer.noteNews()
        recorder.addresses = machine.makeAddressFinder(settings)
        applyConfiguration(knownWarnings: old.warnings, at: now)
        if !new.hasSameSource(as: old) { engine.replaceSource(with: machine.makeSource(new), at: now) }
        send(.keepWatch(.command), at: now)
        guard !new.hasSamePanel(as: old) else { return }
        announcer.panel.release()
        announcer.panel = machine.makePanel(new)
        reportMissingLines(at: now)
    }
}
