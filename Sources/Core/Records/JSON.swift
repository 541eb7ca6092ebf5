import Glibc
import PinfixCRecords

/// A JSON text, as json-c has parsed it.
package final class JSON {
    /// Its values belong to it, and are lent to the closures of its methods.
    private let root: OpaquePointer?

    /// json-c's lenient mode is used, since the first release too took a raw tab in a string, and a number such as 07.
    package init(_ bytes: ArraySlice<UInt8>) throws(RecordDamage) {
        guard let tokener = json_tokener_new(), let count = CInt(exactly: bytes.count) else { throw .tooLong }
        defer { json_tokener_free(tokener) }
        root = bytes.withUnsafeBytes {
            json_tokener_parse_ex(tokener, $0.assumingMemoryBound(to: CChar.self).baseAddress, count)
        }
        switch json_tokener_get_error(tokener) {
        case json_tokener_success: if json_tokener_get_parse_end(tokener) < bytes.count { throw .notARecord }
        case json_tokener_continue, json_tokener_error_parse_eof: throw .cutShort
        case json_tokener_error_parse_string: throw .badText
        case json_tokener_error_parse_null, json_tokener_error_parse_boolean, json_tokener_error_parse_number,
            json_tokener_error_parse_unexpected:
            throw .badValue
        default: throw .notARecord
        }
    }

    deinit { json_object_put(root) }

    /// The text, if the whole is a string.
    var string: String { Self.text(of: root) }

    /// Passes on the members of an object in order, with nil for `null`.
    package func forEachMember(_ take: (String, Record.Value?) throws(RecordDamage) -> Void) throws(RecordDamage) {
        guard json_object_get_type(root) == json_type_object else { throw .notARecord }
        var member = json_object_iter_begin(root)
        var end = json_object_iter_end(root)
        while json_object_iter_equal(&member, &end) == 0 {
            let value = try Self.value(of: json_object_iter_peek_value(&member))
            try take(String(cString: json_object_iter_peek_name(&member)), value)
            json_object_iter_next(&member)
        }
        withExtendedLifetime(self) {}
    }

    private static func value(of object: OpaquePointer?) throws(RecordDamage) -> Record.Value? {
        switch json_object_get_type(object) {
        case json_type_null: return nil
        case json_type_boolean: return .flag(json_object_get_boolean(object) != 0)
        case json_type_int:
            // json-c clamps what does not fit.
            let number = Int(json_object_get_int64(object))
            guard number.magnitude < Int.max else { throw .badValue }
            return .integer(number)
        case json_type_string: return .text(text(of: object))
        case json_type_double:
            // json-c keeps a number's own spelling here, and with it the count of its decimals. NaN has none.
            guard let spelling = json_object_get_userdata(object) else { throw .badValue }
            let bytes = UnsafeRawBufferPointer(start: spelling, count: strlen(spelling))
            guard let number = Record.Value(number: ArraySlice(bytes)) else { throw .badValue }
            return number
        // An array or an object, which only another program writes, is kept as its text.
        default: return .text(String(cString: json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE)))
        }
    }

    private static func text(of object: OpaquePointer?) -> String {
        let bytes = UnsafeRawBufferPointer(
            start: json_object_get_string(object), count: Int(json_object_get_string_len(object)))
        return String(decoding: bytes, as: UTF8.self)
    }
}
