/// A request that has arrived in full.
package struct Request: Equatable, Sendable {
    package struct Credentials: Equatable, Sendable {
        package var name: String
        package var password: String

        package init(name: String, password: String) {
            self.name = name
            self.password = password
        }
    }

    package var method: String
    /// The path without its query, and with its percent escapes decoded.
    package var path: String
    /// The headers by their names in lower case.
    package var headers: [String: String] = [:]
    /// The fields of the query, and those of a form in the body.
    package var fields: [String: String] = [:]
    /// What the client has sent for HTTP's Basic authentication.
    package var credentials: Credentials?

    package init(method: String, path: String) {
        self.method = method
        self.path = path
    }
}

/// The status and the headers of an answer.
package struct ResponseHead: Equatable, Sendable {
    package enum Status: UInt32, Sendable {
        case ok = 200
        case badRequest = 400
        case unauthorized = 401
        case forbidden = 403
        case notFound = 404
        case methodNotAllowed = 405
        case conflict = 409
        case contentTooLarge = 413
        case unsupportedMediaType = 415
        case tooManyRequests = 429
        case internalServerError = 500
        case serviceUnavailable = 503
    }

    package var status: Status
    package var headers: [String: String]

    package init(_ status: Status, headers: [String: String]) {
        self.status = status
        self.headers = headers
    }
}
