import CLinux
import Glibc

package enum Environment {
    package static subscript(name: String) -> String? { getenv(name).map { String(cString: $0) } }

    /// Every variable, as NAME=value.
    package static var all: [String] {
        guard let list = pinfix_environment() else { return [] }
        var entries: [String] = []
        while let entry = list[entries.count] { entries.append(String(cString: entry)) }
        return entries
    }

    /// The number of the group with this name.
    package static func group(named name: String) -> gid_t? {
        // getgrnam would load the name service's libraries into a process that counts its pages.
        for line in Files.attribute("/etc/group")?.utf8.split(separator: 0x0A) ?? [] {
            let fields: [Substring.UTF8View] = line.split(
                separator: UInt8(ascii: ":"), omittingEmptySubsequences: false)
            if fields.count > 2, fields[0].elementsEqual(name.utf8) { return gid_t(Substring(fields[2])) }
        }
        return nil
    }
}

/// Lends `strings` as a C array that ends in NULL, as `argv` does.
package func withCStrings<Result>(
    _ strings: [String], _ body: ([UnsafeMutablePointer<CChar>?]) -> Result
) -> Result {
    let copies: [UnsafeMutablePointer<CChar>?] = strings.map { strdup($0) } + [nil]
    defer { for copy in copies { free(copy) } }
    return body(copies)
}
