import Glibc

/// While it lives, a terminal passes each key on at once and echoes none. Ctrl-C and Ctrl-Z stay signals.
package final class KeyInput {
    package let terminal: Descriptor
    private var former: termios = termios()

    /// Nil for anything but the terminal in whose foreground this process runs.
    package init?(_ terminal: Descriptor) {
        self.terminal = terminal
        guard tcgetpgrp(terminal.number) == getpgrp(), tcgetattr(terminal.number, &former) == 0 else { return nil }
        var modes = former
        modes.c_lflag &= ~tcflag_t(ECHO | ICANON)
        tcsetattr(terminal.number, TCSANOW, &modes)
    }

    // Keys that were not read must not reach the shell.
    deinit { if former.c_cflag != 0 { tcsetattr(terminal.number, TCSAFLUSH, &former) } }
}
