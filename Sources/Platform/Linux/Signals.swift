import Glibc
import PinfixCLinux

/// Delivers signals through a descriptor, so that a loop can wait for them. They stay blocked until the process ends.
package struct Signals {
    package let descriptor: Descriptor

    package init(_ numbers: [CInt]) throws(Errno) {
        let bits: UInt64 = numbers.reduce(0) { $0 | 1 << UInt64($1) }
        descriptor = Descriptor(owning: try systemCall { pinfix_open_signals(bits) })
    }

    package func next() -> CInt? {
        let number = pinfix_next_signal(descriptor.number)
        return number == 0 ? nil : number
    }

    /// Whether the process was started with this signal ignored, as nohup does. Catching it would undo that.
    package static func isIgnored(_ number: CInt) -> Bool { pinfix_signal_is_ignored(number) }

    /// Makes a closed pipe or a file size limit an error from `write`, not the end of the process.
    package static func ignoreFailedWrites() {
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
    }
}
