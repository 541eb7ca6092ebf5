import Glibc
import PinfixCLinux

extension Descriptor {
    package var isTerminal: Bool { isatty(number) == 1 }

    package var terminalSize: (columns: Int, rows: Int)? {
        var columns: CInt = 0
        var rows: CInt = 0
        return pinfix_terminal_size(number, &columns, &rows) ? (Int(columns), Int(rows)) : nil
    }

    /// Sets 8N1 with no echo, no flow control and no translation, and the speed if one is given.
    package func makeRaw(baud: Int? = nil) throws(Errno) {
        var modes = termios()
        try systemCall { tcgetattr(number, &modes) }
        // This also sets VMIN to 1, so a read of 0 bytes always means that the device has gone.
        cfmakeraw(&modes)
        modes.c_cflag = modes.c_cflag & ~(tcflag_t(CSTOPB) | tcflag_t(CRTSCTS)) | tcflag_t(CLOCAL | CREAD)
        modes.c_iflag &= ~tcflag_t(IXOFF | IXANY)
        // glibc's cfsetspeed takes a plain number as well as a B constant.
        if let baud { try systemCall { cfsetspeed(&modes, speed_t(clamping: baud)) } }
        try systemCall { tcsetattr(number, TCSANOW, &modes) }
    }

    package func terminalModes() throws(Errno) -> termios {
        var modes = termios()
        try systemCall { tcgetattr(number, &modes) }
        return modes
    }

    /// Restores `modes`, but first lets the bytes that were written go out at the present speed.
    package func restore(_ modes: termios) {
        var modes = modes
        // TCSADRAIN alone would wait for ever on a USB device that takes no data, so wait 250 ms at most.
        for _ in 0..<25 where unsentBytes > 0 { usleep(10_000) }
        let isStuck = unsentBytes > 0
        if isStuck { discardQueued() }
        _ = try? systemCall { tcsetattr(number, isStuck ? TCSANOW : TCSADRAIN, &modes) }
    }

    /// How many bytes have been written to this terminal or socket and are still in the kernel's buffer.
    package var unsentBytes: Int {
        var count: CInt = 0
        return ioctl(number, UInt(TIOCOUTQ), &count) == 0 ? Int(count) : 0
    }

    /// Throws away the bytes that are waiting in the kernel to be read or sent.
    package func discardQueued() { tcflush(number, TCIOFLUSH) }

    /// While set, opening the terminal again fails with EBUSY for everyone but root.
    package func setExclusive(_ isExclusive: Bool) { _ = pinfix_set_exclusive(number, isExclusive) }

    package var isExclusive: Bool { pinfix_is_exclusive(number) }

    /// Takes the advisory lock that serial programs share, and returns false if another holds it.
    package func tryLock() -> Bool { flock(number, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK }
}

/// A new pseudo-terminal in raw mode. What is written to `controller` is read from `path`.
package struct PseudoTerminal {
    /// This side does not block.
    package let controller: Descriptor
    package let path: String

    package init() throws(Errno) {
        var name = [CChar](repeating: 0, count: 64)
        controller = Descriptor(owning: try systemCall { pinfix_open_pty(&name, 64) })
        path = String(decoding: name.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
        try controller.makeRaw()
    }
}

/// While this object exists, the terminal passes on each key at once and does not echo it.
///
/// Ctrl-C and Ctrl-Z still send their signals.
package final class KeyInput {
    package let terminal: Descriptor
    private var former: termios = termios()

    /// Returns nil unless `terminal` is a terminal and this process runs in its foreground.
    package init?(_ terminal: Descriptor) {
        self.terminal = terminal
        guard tcgetpgrp(terminal.number) == getpgrp(), tcgetattr(terminal.number, &former) == 0 else { return nil }
        var modes = former
        modes.c_lflag &= ~tcflag_t(ECHO | ICANON)
        tcsetattr(terminal.number, TCSANOW, &modes)
    }

    /// Restores the terminal. TCSAFLUSH discards keys that were not read, so that they do not reach the shell.
    deinit { if former.c_cflag != 0 { tcsetattr(terminal.number, TCSAFLUSH, &former) } }
}
