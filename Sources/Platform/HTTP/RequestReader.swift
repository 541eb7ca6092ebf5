import Glibc
import PinfixCHTTP
import PinfixText

/// Copies a request out of libmicrohttpd as it arrives. The library decodes the query, the form and the credentials.
final class RequestReader {
    enum Fault {
        case tooLarge, notAForm
    }

    /// The longest body in bytes. It leaves room for the longest name of a tag, with every byte escaped.
    static let bodyLimit: Int = 8 << 10
    /// The library's buffer for a form, which must hold the name of one field.
    private static let formBufferSize: Int = 512

    private(set) var fault: Fault?
    private var request: Request
    /// The library's parser of the form. It is nil if the body's type is not that of a form.
    private var formParser: OpaquePointer?
    /// A field's value may come in pieces, and a piece may end in the middle of a character.
    private var form: [String: [UInt8]] = [:]
    private var bodySize: Int = 0

    init(_ handle: OpaquePointer?, method: String, path: String) {
        request = Request(method: method, path: path)
        for (name, value) in Self.values(of: .HEADER_KIND, in: handle) {
            request.headers[name.asciiLowercased] = value
        }
        for (name, value) in Self.values(of: .GET_ARGUMENT_KIND, in: handle) { request.fields[name] = value }
        request.credentials = Self.credentials(in: handle)
        if let length = request.headers["content-length"].flatMap({ UInt64($0) }), length > Self.bodyLimit {
            fault = .tooLarge
        }
        formParser = MHD_create_post_processor(
            handle, Self.formBufferSize,
            { context, _, name, _, _, _, piece, offset, count in
                guard let context, let name else { return .NO }
                let reader = Unmanaged<RequestReader>.fromOpaque(context).takeUnretainedValue()
                let key = String(cString: name)
                // Of two fields with one name, the last counts.
                if offset == 0 { reader.form[key] = [] }
                reader.form[key, default: []] += UnsafeRawBufferPointer(start: piece, count: count)
                return .YES
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit { closeForm() }

    func add(body bytes: UnsafePointer<CChar>?, count: Int) {
        bodySize += count
        if bodySize > Self.bodyLimit { fault = .tooLarge }
        guard fault == nil else { return }
        if formParser == nil || MHD_post_process(formParser, bytes, count) == .NO { fault = .notAForm }
    }

    /// Call this once the whole body has been added.
    func finish() -> Request {
        closeForm()
        for (name, value) in form { request.fields[name] = String(decoding: value, as: UTF8.self) }
        return request
    }

    /// The parser gives the end of the last field only when it is closed.
    private func closeForm() {
        if let parser = formParser.take() { MHD_destroy_post_processor(parser) }
    }

    private static func values(of kind: MHD_ValueKind, in handle: OpaquePointer?) -> [(name: String, value: String)] {
        var values: [(name: String, value: String)] = []
        withUnsafeMutablePointer(to: &values) { list in
            _ = MHD_get_connection_values(
                handle, kind,
                { list, _, name, value in
                    guard let list, let name else { return .NO }
                    let pair = (name: String(cString: name), value: value.map { String(cString: $0) } ?? "")
                    list.assumingMemoryBound(to: [(name: String, value: String)].self).pointee.append(pair)
                    return .YES
                }, list)
        }
        return values
    }

    private static func credentials(in handle: OpaquePointer?) -> Request.Credentials? {
        var password: UnsafeMutablePointer<CChar>?
        guard let name = MHD_basic_auth_get_username_password(handle, &password) else { return nil }
        defer {
            MHD_free(name)
            MHD_free(password)
        }
        return Request.Credentials(name: String(cString: name), password: password.map { String(cString: $0) } ?? "")
    }
}
