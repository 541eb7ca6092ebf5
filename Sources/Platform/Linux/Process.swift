import Glibc
import PinfixCLinux

/// Another program, started with no shell.
package struct Child {
    package enum Ending: Equatable {
        case exited(status: CInt)
        case signalled(CInt)
    }

    private let process: pid_t

    /// Standard input is a file in memory that holds `input`. Unlike a pipe, it cannot block us if the program never
    /// reads. Its standard output and standard error both go to `output`.
    package init(_ command: [String], environment: [String], input: [UInt8], output: Descriptor = .standardError)
        throws(Errno)
    {
        guard !command.isEmpty else { throw Errno(ENOENT) }
        let file = Descriptor(owning: try systemCall { pinfix_open_memory_file() })
        defer { withExtendedLifetime(file) {} }
        try file.write(input[...])
        try systemCall { lseek(file.number, 0, SEEK_SET) }
        process = try withCStrings(command) { arguments in
            withCStrings(environment) { variables -> Result<pid_t, Errno> in
                let process = pinfix_spawn(arguments, variables, file.number, output.number)
                return process == -1 ? .failure(.last) : .success(process)
            }
        }.get()
    }

    /// How it ended, or nil while it runs. Once this has given an ending, the child must not be used again.
    package func reap() -> Ending? {
        var status: CInt = 0
        guard waitpid(process, &status, WNOHANG) != 0 else { return nil }
        return Self.ending(of: status)
    }

    /// Waits until it has ended. The child must not be used again.
    package func wait() throws(Errno) -> Ending {
        var status: CInt = 0
        try systemCall { waitpid(process, &status, 0) }
        return Self.ending(of: status)
    }

    /// Does the work of the C macros WTERMSIG and WEXITSTATUS, which Swift cannot call.
    private static func ending(of waitStatus: CInt) -> Ending {
        let signal = waitStatus & 0x7F
        return signal == 0 ? .exited(status: waitStatus >> 8 & 0xFF) : .signalled(signal)
    }

    /// Kills the program's process group, which includes any programs that it has started.
    package func kill() { Glibc.kill(-process, SIGKILL) }
}

package enum Environment {
    package static subscript(name: String) -> String? { getenv(name).map { String(cString: $0) } }

    /// Every variable, as NAME=value.
    package static var all: [String] { strings(in: pinfix_environment()) }
}

/// The strings of a C array that ends in NULL.
func strings(in list: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?) -> [String] {
    var strings: [String] = []
    while let entry = list?[strings.count] { strings.append(String(cString: entry)) }
    return strings
}

/// Lends `strings` as a C array that ends in NULL, as `argv` does.
package func withCStrings<Result>(_ strings: [String], _ body: ([UnsafeMutablePointer<CChar>?]) -> Result) -> Result {
    let copies = strings.map { strdup($0) } + [nil]
    defer { for copy in copies { free(copy) } }
    return body(copies)
}
