import Geo
import PinfixChecks
import PinfixControl
import PinfixEngine
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// The answers that the service owes. Each waits, without holding up the loop, for whatever it needs from the disk.
struct Replies {
    /// What an answer is waiting for.
    enum Stage {
        /// The settings are being read again.
        case reloading
        /// The service is checking its files.
        case checking(Job<[Finding]>)
        /// A new tag needs the address of the fix that it names.
        case addressingTag(StoredTag, fix: Event)
        /// The request's records are being written.
        case writing(Recorder.Mark, tag: StoredTag? = nil)
        /// The answer is ready, apart from the address of its position.
        case addressingStatus(Answer)
    }

    private struct Reply {
        let request: ControlRequest
        /// There is none for the button's tag, and there may be several for a status that goes to the watchers.
        let clients: [any Requester]
        var stage: Stage
        let region: RegionEdit?
        /// When the reply stops waiting in this stage. Nil is never.
        var deadline: Instant?
    }

    /// A little shorter than the time for which a client waits.
    fileprivate static let diskTimeout: Duration = .seconds(12)
    /// A status is wanted quickly, so it goes without its address if the lookup takes longer than this.
    fileprivate static let addressTimeout: Duration = .seconds(1)
    private static let broadcastPeriod: Duration = .seconds(1)

    private var replies: [Reply] = []
    private var nextBroadcast: Instant = .zero
    private var runningCheck: Job<[Finding]>?

    /// Whether a tag has yet to be stored, or its client has yet to be told.
    var hasTags: Bool { replies.contains { $0.request.storesTag } }

    /// Adds a reply. With no `stage`, it waits for nothing but the address of its position.
    mutating func add(
        _ request: ControlRequest, for clients: [any Requester], in stage: Stage?, region: RegionEdit? = nil,
        at now: Instant
    ) {
        let stage = stage ?? .writing(0)
        let deadline = stage.deadline(from: now)
        replies.append(Reply(request: request, clients: clients, stage: stage, region: region, deadline: deadline))
    }

    /// Starts a check of the service's files, or joins the one that is running, so that a hung disk holds only one.
    mutating func check(_ settings: Settings, hookFindings: [[String]: Finding], on worker: WorkerThread?) -> Stage {
        if let runningCheck, runningCheck.result == nil { return .checking(runningCheck) }
        let job = Job(on: worker) { OwnChecks.run(settings, hookFindings: hookFindings) }
        runningCheck = job
        return .checking(job)
    }

    /// Sends the watchers a status each second, and at each change.
    mutating func broadcast(to server: any RequestServer, hasChanged: Bool, poller: inout Poller, at now: Instant) {
        guard server.hasWatchers else { return }
        let watchers = server.watchers
        if watchers.isEmpty || hasChanged || nextBroadcast <= now {
            nextBroadcast = now + Self.broadcastPeriod
            if !watchers.isEmpty { add(.status, for: watchers, in: nil, at: now) }
        }
        poller.wake(at: nextBroadcast)
    }

    /// Lets the replies to `reload` go on, now that the settings have been read.
    mutating func noteReloaded(mark: Recorder.Mark) {
        for index in replies.indices {
            if case .reloading = replies[index].stage { replies[index].stage = .writing(mark) }
        }
    }

    /// Moves each reply on as far as it can go, and sends those that are complete.
    mutating func advance(
        _ poller: inout Poller, recorder: Recorder, at now: Instant, status: (ControlRequest) -> Status
    ) {
        guard !replies.isEmpty else { return }
        var waiting: [Reply] = []
        for var reply in replies {
            // A tag is stored even if its client has gone.
            guard reply.request.storesTag || reply.clients.contains(where: { $0.isConnected }) else { continue }
            guard !Self.complete(&reply, poller: &poller, recorder: recorder, at: now, status: status) else { continue }
            poller.wake(at: reply.deadline)
            waiting.append(reply)
        }
        replies = waiting
    }

    /// Takes a reply through as many stages as need no more waiting. Returns whether it has been sent.
    private static func complete(
        _ reply: inout Reply, poller: inout Poller, recorder: Recorder, at now: Instant,
        status: (ControlRequest) -> Status
    ) -> Bool {
        while true {
            let isOverdue = reply.deadline.map { $0 <= now } ?? false
            switch reply.stage {
            case .reloading:
                guard isOverdue else { return false }
                refuse(reply, because: "The service is still reading its settings.", status: status)
                return true
            case .checking(let job):
                if let findings = job.result {
                    reply.stage = .addressingStatus(Answer(status(reply.request), findings: findings))
                } else if isOverdue {
                    refuse(reply, because: "The service's check of its files has not finished.", status: status)
                    return true
                } else {
                    job.watch(with: &poller)
                    return false
                }
            case .addressingTag(var stored, let fix):
                guard let addressed = fix.addressed(by: recorder.addresses, givingUp: isOverdue) else { return false }
                stored.setAddress(addressed.place?.address)
                recorder.record(stored.event, at: now)
                reply.stage = .writing(recorder.mark, tag: stored)
                // The recorder has had its turn already, so it needs another.
                poller.wake(at: now)
            case .writing(let mark, let tag):
                guard recorder.isSafe(mark) || isOverdue else { return false }
                guard !reply.clients.isEmpty else { return true }
                var answer = Answer(status(reply.request), tag: tag, region: reply.region)
                if reply.request == .flush, let journal = recorder.journal, journal.failure != nil || isOverdue {
                    answer.waitingLines = journal.unwrittenLines
                }
                reply.stage = .addressingStatus(answer)
            case .addressingStatus(var answer):
                if let position = answer.status.position {
                    let addressed = position.addressed(by: recorder.addresses, givingUp: false)
                    guard addressed != nil || isOverdue else { return false }
                    answer.status.position = addressed ?? position
                }
                let lines = answer.lines
                for client in reply.clients { client.send(lines) }
                return true
            }
            reply.deadline = reply.stage.deadline(from: now)
        }
    }

    private static func refuse(_ reply: Reply, because cause: String, status: (ControlRequest) -> Status) {
        let failure = Failure(.inputOutput, cause, remedy: "Check the disk that holds them.")
        let line = Answer.line(refusingWith: failure, at: status(reply.request).time)
        for client in reply.clients { client.send(line) }
    }
}

extension Replies.Stage {
    fileprivate func deadline(from now: Instant) -> Instant? {
        switch self {
        // A tag's client must learn whether it was stored. The journal reports within its own time limit.
        case .writing(_, tag: .some): nil
        case .reloading, .checking, .addressingTag, .writing: now + Replies.diskTimeout
        case .addressingStatus: now + Replies.addressTimeout
        }
    }
}

extension ControlRequest {
    fileprivate var storesTag: Bool {
        switch self {
        case .tag, .changeTag: true
        default: false
        }
    }
}

extension StoredTag {
    fileprivate mutating func setAddress(_ address: Address?) {
        guard case .tag(var tag, let action, let oldName) = event.kind else { return }
        tag.address = address
        event.kind = .tag(tag, action, oldName: oldName)
    }
}
