import Glibc
import PinfixCRecords

/// A JSON text, as json-c has parsed it.
package final class JSON {
    /// json-c's tree of values. Every pointer into it is valid only as long as this object lives.
    private let root: OpaquePointer?

    /// Parses in json-c's lenient mode, because an edited journal may have a raw tab in a string, or a number like 07.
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

    /// The decoded string, for a JSON text that is a single string.
    var string: String { Self.text(of: root) }

    /// Calls `take` with the name and value of each member of an object, in order. The value is nil for `null`.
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
            // json-c clamps an integer that does not fit in 64 bits, so the two extreme values cannot be trusted.
            let number = Int(json_object_get_int64(object))
            guard number.magnitude < Int.max else { throw .badValue }
            return .integer(number)
        case json_type_string: return .text(text(of: object))
        case json_type_double:
            // json-c keeps the number's original text as its user data, which tells how many decimals it had.
            // NaN and Infinity have no such text.
            guard let spelling = json_object_get_userdata(object) else { throw .badValue }
            let bytes = LineCursor.Bytes(start: spelling.assumingMemoryBound(to: UInt8.self), count: strlen(spelling))
            guard let number = Record.Value(number: bytes) else { throw .badValue }
            return number
        // Only other programs write arrays and objects into a journal. They are kept as a text that holds their JSON.
        default: return .text(String(cString: json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE)))
        }
    }

    private static func text(of object: OpaquePointer?) -> String {
        let bytes = UnsafeRawBufferPointer(
            start: json_object_get_string(object), count: Int(json_object_get_string_len(object)))
        return String(decoding: bytes, as: UTF8.self)
    }
}
