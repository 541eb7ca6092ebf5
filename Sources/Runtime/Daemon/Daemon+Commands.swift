import Geo
import PinfixControl
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

// What the button and the control socket's clients ask for, and the status that answers them.
extension Daemon {
    enum Command {
        case press, hold
        case request(ControlRequest, from: any Requester)
    }

    func obey(_ command: Command, at now: Instant) {
        if let holdEnd = reload?.holdEnd, now < holdEnd {
            reload?.heldCommands.append(command)
            return
        }
        switch command {
        case .press:
            display.settingsProblem = nil
            display.mapSignal.notePress(at: now)
            send(.press, at: now)
        case .hold:
            // Someone who has been woken by an alarm may well press the button for too long.
            send(.silence, at: now)
            buttonTag.hold(at: now)
        case .request(.relay, let client):
            if let socket = client.handOver() { sharing.add(relayClient: socket) }
        case .request(let request, let client):
            do { try take(request, from: client, at: now) } catch { refuse(client, error, at: now) }
        }
    }

    func refuse(_ client: any Requester, _ failure: Failure, at now: Instant) {
        client.send(Answer.line(refusingWith: failure, at: time(at: now).value))
    }

    /// A request about a region adds its reply only when the files have been changed.
    private func take(_ request: ControlRequest, from client: any Requester, at now: Instant) throws(Failure) {
        switch request {
        case .setRegion(let region): try setRegion(region, for: client, at: now)
        case .removeRegion(let name): try removeRegion(name, for: client, at: now)
        case .reloadRegion(let name): try reloadRegion(name, for: client, at: now)
        default:
            let stage = try carryOut(request, at: now)
            replies.add(request, for: [client], in: stage, at: now)
        }
    }

    /// Returns what the answer must wait for, if anything.
    private func carryOut(_ request: ControlRequest, at now: Instant) throws(Failure) -> Replies.Stage? {
        switch request {
        case .status, .watch, .relay: return nil
        case .setRegion, .removeRegion, .reloadRegion: return nil
        case .copying, .copied, .copyFailed:
            display.copySignal.hear(request, at: now)
            return nil
        case .maps(let news): hear(news, at: now)
        case .reload:
            beginReload(at: now)
            return .reloading
        case .check: return replies.check(settings, hookFindings: announcer.hooks.findings, on: machine.worker)
        case .tag(let tag): return try beginTag(tag, askedAt: now, at: now)
        case .changeTag(let tag, let action, let oldName):
            let change = event(.tag(tag, action, oldName: oldName), at: now)
            recorder.record(change, at: now)
            return .writing(recorder.mark, tag: StoredTag(change))
        case .start: send(.start(.command), at: now)
        case .stop: send(.stop, at: now)
        case .stopSearch:
            guard session.status.watch ?? .off == .off else { throw ControlRequest.watchIsRunning }
            send(.stop, at: now)
        case .silence: send(.silence, at: now)
        case .flush: recorder.flush(at: now)
        case .noteCopyFailure(let message): record(.warning(Problem(.copy, message)), at: now)
        }
        return .writing(recorder.mark)
    }

    func advanceButtonTag(_ poller: inout Poller, at now: Instant) {
        let heldAt = buttonTag.heldAt
        let hasCurrentFix = heldAt.flatMap(fixToTag)?.age.isStale == false
        let isWarmingUp = heldAt != nil && session.warmUpLeft(at: engine.source.time(at: now)) != nil
        let patience = session.status.phase == .lost && !isWarmingUp ? configuration.settings.locator.timeout : nil
        switch buttonTag.advance(hasCurrentFix: hasCurrentFix, status: session.status, patience: patience, at: now) {
        case .tag?:
            let stage = try? beginTag(TagRequest(), askedAt: heldAt ?? now, at: now)
            replies.add(.tag(TagRequest()), for: [], in: stage, at: now)
        case .search?: send(.locate, at: now)
        case .reportFailure?:
            let message = "Nothing was tagged, as no current fix came. See 'pinfix status', then hold the button again."
            record(.warning(Problem(session.snapshot.problem?.code ?? .noSignal, message)), at: now)
        case nil: break
        }
        poller.wake(at: buttonTag.deadline)
    }

    private func beginTag(_ request: TagRequest, askedAt: Instant, at now: Instant) throws(Failure) -> Replies.Stage {
        guard let (fix, age) = fixToTag(askedAt: askedAt) else { throw TagRequest.noFix }
        let tag = try request.tag(on: fix, isStale: age.isStale, at: time(at: now).value)
        return .addressingTag(StoredTag(event(tag, at: now), fixAge: age), fix: fix)
    }

    /// The fix that the button and `pinfix tag` both put their tag on, and its age at the time they asked.
    private func fixToTag(askedAt: Instant) -> (fix: Event, age: Age)? {
        let liveFix = session.newestFix
        guard let fix = liveFix ?? recorder.history.lastPosition else { return nil }
        var moment = loop.clock.moment
        // A fix that came after the question is current for it, however long its search went on afterwards.
        moment.instant = max(askedAt, liveFix?.reception(duringBoot: moment.bootID) ?? .zero)
        let isInDoubt =
            switch session.status.phase {
            case .searching, .lost, .failed: true
            case .idle, .done, .tracking, .paused: liveFix == nil && recorder.history.hasFailedSinceLastPosition
            }
        return (fix, Age(of: fix, at: moment, hasFailedSince: isInDoubt))
    }

    /// The status reads nothing from the disk. If its position is live, `Replies` has yet to add the address.
    func status(after request: ControlRequest, at now: Instant) -> Status {
        let source = engine.source
        let time = time(at: now)
        var status = Status(display.state, at: time.value)
        status.isClockUnsynced = time.isUnsynced
        status.mode = settings.locator.mode
        status.watch = session.status.watch
        status.watchDetail = session.watchDetail(at: source.time(at: now))
        // Whoever asks for a reload most needs to hear whether the settings were taken.
        status.problem = request == .reload ? display.settingsProblem ?? display.problem : display.problem
        status.warning = configuration.warnings.first
        if session.status.wantsReceiver || engine.isWatched { status.waiting = engine.diagnosis }
        // These two requests have only just opened the port, so its silence means nothing yet.
        if request == .start || request == .watch, case .silent? = status.waiting { status.waiting = nil }
        status.link = source.link
        status.heldPipe = source.heldPipe
        status.satellites = source.satellites
        status.nextSearch = display.snapshot.nextWake.map { $0 - source.time(at: now) }
        status.warmUpLeft = session.warmUpLeft(at: source.time(at: now))
        status.gpioProblem = announcer.panel.problems.joined(separator: " ")
        status.hookProblem = announcer.hooks.problem
        status.settingsProblem = configuration.mistake?.message
        status.indexing = display.mapSignal.progress
        status.mapProblem = display.mapSignal.failures.joined(separator: "\n")
        status.journal = configuration.journalPath
        addPosition(to: &status)
        sharing.describe(in: &status, at: now)
        return status
    }

    private func addPosition(to status: inout Status) {
        let snapshot = display.snapshot
        if let position = snapshot.livePosition {
            let fix = session.event(for: position)
            status.position = fix
            status.age = Age(of: fix, at: loop.clock.moment, hasFailedSince: snapshot.phase == .lost)
        } else if !snapshot.hidesStoredPosition {
            status.position = recorder.history.lastPosition
            status.age = recorder.history.age(at: loop.clock.moment)
        }
    }

    private func time(at now: Instant) -> EventClock.Reading { session.time(at: engine.source.time(at: now)) }
}
