import Geo
import PinfixHTTP
import PinfixLinux
import PinfixText

/// Decides who gets in.
///
/// After a wrong password, that host's next attempt must wait, whether it is right or wrong. If only wrong ones
/// waited, a guesser could tell them by the silence, and would not have to wait at all.
struct Gate {
    enum Verdict: Equatable {
        case admit
        /// The request has no password, or a wrong one.
        case askForPassword
        /// The request comes from another site's page.
        case forbid
        /// Judge the request again at this time.
        case wait(until: Instant)
    }

    private struct Offender {
        var wait: Duration
        var nextAttempt: Instant
    }

    /// The wait doubles with each wrong password. Someone who mistyped hardly notices the longest, while a guesser gets
    /// 43,200 tries a day.
    private static let waits: ClosedRange<Duration> = .milliseconds(250)...(.seconds(2))
    /// A host is forgiven after this long with no wrong password.
    private static let memory: Duration = .seconds(600)
    /// Any further hosts share one wait, so that a guesser with many addresses gains little by them.
    private static let mostOffenders: Int = 16

    private let password: Password
    /// The key nil stands for all hosts beyond `mostOffenders`.
    private var offenders: [SocketAddress.Host?: Offender] = [:]

    init(password: Password) { self.password = password }

    /// `isTrusted` says that the request's connection has given the right password before. It need not wait, so a
    /// guesser behind the same address does not hold up an open page.
    mutating func judge(_ request: Request, from host: SocketAddress.Host, isTrusted: Bool, at now: Instant) -> Verdict
    {
        if !request.onlyReads, request.isFromAnotherSite { return .forbid }
        guard let credentials = request.credentials else { return .askForPassword }
        offenders = offenders.filter { now < $0.value.nextAttempt + Self.memory }
        let key = offenders[host] != nil || offenders.count < Self.mostOffenders ? host : nil
        if let turn = offenders[key]?.nextAttempt, now < turn, !isTrusted { return .wait(until: turn) }
        if password.accepts(credentials) { return .admit }
        let wait = offenders[key].map { min($0.wait * 2, Self.waits.upperBound) } ?? Self.waits.lowerBound
        offenders[key] = Offender(wait: wait, nextAttempt: now + wait)
        return .askForPassword
    }
}

extension Request {
    var onlyReads: Bool { method == "GET" || method == "HEAD" }

    /// A browser adds the password to a request whichever page has made it, but also names that page's origin. A program
    /// such as curl names none.
    fileprivate var isFromAnotherSite: Bool {
        if let site = headers["sec-fetch-site"], site != "same-origin", site != "none" { return true }
        guard let origin = headers["origin"]?.asciiLowercased else { return false }
        let host = headers["host"]?.asciiLowercased ?? ""
        // The page has HTTPS if its owner has put a proxy before it.
        return origin != "http://" + host && origin != "https://" + host
    }
}
