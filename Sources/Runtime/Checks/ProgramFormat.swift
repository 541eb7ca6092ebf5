import PinfixLinux

/// How the kernel would start a program file, judged from its first bytes.
enum ProgramFormat: Equatable {
    case binary
    case script(interpreter: String)
    /// A script that begins like `#!/usr/bin/env python3`, so that env(1) looks its interpreter up in PATH.
    case scriptThroughEnv(env: String, name: String)
    /// The file has no usable `#!` line. A byte order mark before it, or a CR after it, is enough to spoil that line.
    case unknown

    /// The kernel reads this many bytes of a file to find its format.
    private static let headerSize: Int = 256

    init(ofFile path: String) throws(Failure) {
        self.init(header: try File(reading: path).bytes(in: 0..<Self.headerSize))
    }

    init(header: [UInt8]) {
        if header.starts(with: "\u{7F}ELF".utf8) {
            self = .binary
            return
        }
        let line = header.prefix { $0 != UInt8(ascii: "\n") }
        let words = line.dropFirst("#!".utf8.count)
            .split { $0 == UInt8(ascii: " ") || $0 == UInt8(ascii: "\t") }
            .map { String(decoding: $0, as: UTF8.self) }
        guard line.starts(with: "#!".utf8), line.last != UInt8(ascii: "\r"), let interpreter = words.first else {
            self = .unknown
            return
        }
        if Files.name(of: interpreter) == "env", let name = Self.program(inEnvArguments: words.dropFirst()) {
            self = .scriptThroughEnv(env: interpreter, name: name)
        } else {
            self = .script(interpreter: interpreter)
        }
    }

    /// The kernel passes the rest of the `#!` line as one argument, which env(1) splits only if it begins with `-S`.
    private static func program(inEnvArguments words: ArraySlice<String>) -> String? {
        guard let first = words.first else { return nil }
        guard first.hasPrefix("-") else { return words.joined(separator: " ") }
        return words.first { !$0.hasPrefix("-") && !$0.contains("=") }
    }
}
