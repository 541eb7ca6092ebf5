import Geo
import PinfixControl
import PinfixEngine
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings
import PinfixText

/// The requests about regions that are under way.
struct RegionWork {
    /// A search for a region's centre. It has a session of its own, so it writes no record and disturbs no track.
    struct Search {
        let session: Session
        let request: RegionRequest
        let client: any Requester
        /// The event with which the search has ended.
        var outcome: Event?
    }

    /// A request whose files are being read or written on another thread.
    struct Edit {
        let job: Job<Result<RegionEdit, Failure>>
        let request: ControlRequest
        let client: any Requester
        /// When the client is told that the disk does not answer. Nil once it has been told.
        var deadline: Instant?
    }

    /// As long as a write to the journal may hang.
    static let diskTimeout: Duration = .seconds(30)
    /// As many as there can be clients. More gather only behind a disk that hangs.
    static let mostEdits: Int = 32
    static let timeBetweenLooksForDisk: Duration = .seconds(2)

    var searches: [Search] = []
    /// In the order in which the worker thread carries them out.
    var edits: [Edit] = []
    /// A look for the disk with `regions.conf`. It gives all regions if the disk has come, and nil if not.
    var lateReading: Job<(regions: [Region]?, mistakes: [String])?>?
    var nextLookForDisk: Instant?

    /// Takes an action of a session that is not the service's own.
    mutating func hear(_ action: Session.Action, from session: Session) {
        guard let event = action.event, event.name == .fix || event.name == .error,
            let index = searches.firstIndex(where: { $0.session === session })
        else { return }
        searches[index].outcome = event
    }
}

// How the service sets and removes regions. Only the region that is asked for changes, so a mistake elsewhere in the
// settings does not stand in the way.
extension Daemon {
    func setRegion(_ request: RegionRequest, for client: any Requester, at now: Instant) throws(Failure) {
        guard request.needsFix else { return try store(request, fix: nil, for: client, at: now) }
        try request.check(replacing: region(named: request.name))
        let search = engine.addSession(try CentreSearch.locatorSettings(from: settings))
        regionWork.searches.append(RegionWork.Search(session: search, request: request, client: client))
        for action in engine.startOrFail(search, at: now) { regionWork.hear(action, from: search) }
    }

    func removeRegion(_ name: String, for client: any Requester, at now: Instant) throws(Failure) {
        // A search that ended after the removal would bring the region back.
        for search in regionWork.searches where search.request.name == name {
            refuse(search.client, Failure(.noFix, "Nothing was set: \(name.cited) was removed meanwhile."), at: now)
        }
        let running = region(named: name)
        let option = settings.namedFile.map { " with --config \($0.printable)" } ?? ""
        try beginEdit(.removeRegion(name), for: client, at: now) { store throws(Failure) in
            let holders = try store.holders(of: name)
            if let path = holders.first, path != store.regionsFile?.path {
                throw Failure(
                    .permission, "Region \(name.cited) is set in \(path.printable), which the service does not change.",
                    remedy: "Run 'sudo pinfix region remove'\(option).")
            }
            if holders.isEmpty, let running { return RegionEdit(name: name, new: nil, old: running) }
            return try store.carryOutRemoval(of: name, from: holders)
        }
    }

    func reloadRegion(_ name: String, for client: any Requester, at now: Instant) throws(Failure) {
        let running = region(named: name)
        try beginEdit(.reloadRegion(name), for: client, at: now) { store throws(Failure) in
            RegionEdit(name: name, new: try store.regions().first { $0.name == name }, old: running)
        }
    }

    func advanceRegions(_ poller: inout Poller, at now: Instant) {
        advanceSearches(at: now)
        advanceEdits(&poller, at: now)
        advanceLateReading(&poller, at: now)
    }

    func endRegionSearches(at now: Instant) {
        for search in regionWork.searches { engine.remove(search.session, at: now) }
        regionWork.searches = []
    }

    private func region(named name: String) -> Region? { settings.locator.regions.first { $0.name == name } }

    /// A search whose client has gone is dropped, so Ctrl-C changes nothing.
    private func advanceSearches(at now: Instant) {
        for search in regionWork.searches where search.outcome != nil || !search.client.isConnected {
            regionWork.searches.removeAll { $0.session === search.session }
            engine.remove(search.session, at: now)
            guard search.client.isConnected else { continue }
            do throws(Failure) {
                let fix = try CentreSearch.position(in: search.outcome, at: loop.clock.moment)
                try store(search.request, fix: fix, for: search.client, at: now)
            } catch {
                refuse(search.client, error, at: now)
            }
        }
    }

    private func store(_ request: RegionRequest, fix: Position?, for client: any Requester, at now: Instant)
        throws(Failure)
    {
        try beginEdit(.setRegion(request), for: client, at: now) { store throws(Failure) in
            guard let path = store.regionsFile?.path else {
                throw Failure(
                    .settings, "The service has no folder for regions.conf, which lies beside a journal file.",
                    remedy: "Use 'pinfix region add' with --config.")
            }
            return try store.carryOut(request, fix: fix, in: path)
        }
    }

    private func beginEdit(
        _ request: ControlRequest, for client: any Requester, at now: Instant,
        _ work: @escaping @Sendable (RegionStore) throws(Failure) -> RegionEdit
    ) throws(Failure) {
        guard regionWork.edits.count < RegionWork.mostEdits else {
            throw Failure(.inputOutput, "Too many changes to regions wait for the disk.", remedy: "Check the disk.")
        }
        let job = Job(on: machine.worker) { [settings] in
            Result { () throws(Failure) in try work(RegionStore(settings)) }
        }
        let deadline = now + RegionWork.diskTimeout
        regionWork.edits.append(RegionWork.Edit(job: job, request: request, client: client, deadline: deadline))
    }

    private func advanceEdits(_ poller: inout Poller, at now: Instant) {
        while let edit = regionWork.edits.first, let outcome = edit.job.result {
            regionWork.edits.removeFirst()
            switch outcome {
            case .success(let change):
                apply(change, at: now)
                replies.add(edit.request, for: [edit.client], in: .writing(recorder.mark), region: change, at: now)
            case .failure(let failure): refuse(edit.client, failure, at: now)
            }
        }
        regionWork.edits.first?.job.watch(with: &poller)
        for (index, edit) in regionWork.edits.enumerated() {
            guard let deadline = edit.deadline, deadline <= now else {
                poller.wake(at: edit.deadline)
                continue
            }
            regionWork.edits[index].deadline = nil
            let cause = "The disk that holds the regions does not answer. The change is made if it answers later."
            refuse(edit.client, Failure(.inputOutput, cause, remedy: "Check the disk."), at: now)
        }
    }

    /// A stick may be mounted after the service has started, and its watch must begin then.
    private func advanceLateReading(_ poller: inout Poller, at now: Instant) {
        guard configuration.awaitsRegionsDisk else {
            regionWork.lateReading = nil
            return
        }
        if regionWork.lateReading == nil {
            if let next = regionWork.nextLookForDisk, now < next { return poller.wake(at: next) }
            regionWork.lateReading = Job(on: machine.worker) { [settings] in
                if settings.regionsFile?.isUnmounted == true { return nil }
                let store = RegionStore(settings)
                return (regions: try? store.regions(), mistakes: store.mistakes)
            }
        }
        guard let job = regionWork.lateReading else { return }
        guard let look = job.result else { return job.watch(with: &poller) }
        regionWork.lateReading = nil
        regionWork.nextLookForDisk = now + RegionWork.timeBetweenLooksForDisk
        guard let outcome = look else { return poller.wake(at: regionWork.nextLookForDisk) }
        configuration.awaitsRegionsDisk = false
        if let regions = outcome.regions, regions != settings.locator.regions { apply(regions, at: now) }
        if !outcome.mistakes.isEmpty { reportSettingsProblem(outcome.mistakes.joined(separator: "\n"), at: now) }
    }

    private func apply(_ edit: RegionEdit, at now: Instant) {
        var regions = settings.locator.regions
        if let new = edit.new { regions.merge([new]) } else { regions.removeAll { $0.name == edit.name } }
        apply(regions, at: now)
    }

    private func apply(_ regions: [Region], at now: Instant) {
        // A reload that is under way may have read the files before they were changed.
        reload?.isOutdated = true
        configuration.setRegions(regions)
        session.apply(settings.locator)
        announcer.noteNews()
        send(.keepWatch(.command), at: now)
    }
}
