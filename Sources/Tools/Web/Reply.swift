import PinfixControl
import PinfixHTTP
import PinfixLinux

/// A whole answer to a request.
struct Reply: Sendable {
    var head: ResponseHead
    var body: [UInt8]

    init(_ body: [UInt8], type: MediaType) {
        head = ResponseHead(.ok, type: type)
        self.body = body
    }

    init(_ status: ResponseHead.Status, _ message: String) {
        head = ResponseHead(status, type: .text)
        body = Array((message + "\n").utf8)
    }

    /// The failure's words, with the status that is nearest to its exit status.
    init(_ failure: Failure) {
        let status: ResponseHead.Status =
            switch failure.status {
            case .usage, .badData: .badRequest
            case .noFix: .conflict
            case .missingInput: .notFound
            case .unavailable: .serviceUnavailable
            case .done, .inputOutput, .permission, .settings: .internalServerError
            }
        self.init(status, failure.message)
    }

    /// For a request that is past one of the limits.
    static func busy(_ status: ResponseHead.Status, _ cause: String) -> Reply {
        var reply = Reply(status, cause + " Try again in a few seconds.")
        reply.head.headers["Retry-After"] = "5"
        return reply
    }
}

enum MediaType: String {
    case html = "text/html; charset=utf-8"
    case script = "text/javascript; charset=utf-8"
    case style = "text/css; charset=utf-8"
    case text = "text/plain; charset=utf-8"
    case csv = "text/csv; charset=utf-8"
    case gpx = "application/gpx+xml"
    case json = "application/json"
    case events = "text/event-stream"
}

extension ResponseHead {
    /// The page runs no script but its own, and asks nobody but the box for anything. No other site may put it in a
    /// frame, where its buttons could be pressed by a trick.
    private static let policy: String =
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        + "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

    /// Every answer has these headers. Most answers say where the box is, so no cache may keep them.
    init(_ status: Status, type: MediaType) {
        self.init(
            status,
            headers: [
                "Content-Type": type.rawValue, "Cache-Control": "no-store", "Content-Security-Policy": Self.policy,
                "X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "same-origin",
            ])
    }
}

extension Exchange {
    func answer(with reply: Reply) { answer(reply.head, body: reply.body) }
}
