import Glibc
import PinfixCLinux

package enum Environment {
    package static subscript(name: String) -> String? { getenv(name).map { String(cString: $0) } }

    /// Every variable, as NAME=value.
    package static var all: [String] {
        guard let list = pinfix_environment() else { return [] }
        var entries: [String] = []
        while let entry = list[entries.count] { entries.append(String(cString: entry)) }
        return entries
    }
}

/// Lends `strings` as a C array that ends in NULL, as `argv` does.
package func withCStrings<Result>(
    _ strings: [String], _ body: ([UnsafeMutablePointer<CChar>?]) -> Result
) -> Result {
    let copies = strings.map { strdup($0) } + [nil]
    defer { for copy in copies { free(copy) } }
    return body(copies)
}
