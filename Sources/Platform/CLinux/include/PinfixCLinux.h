// Calls that Swift's Glibc module lacks: variadic ones, GNU extensions and macros. Each sets errno as the call does.
#pragma once

#include <malloc.h>
#include <mntent.h>
#include <stdbool.h>
#include <stdint.h>

/// ioctl(TIOCEXCL) or ioctl(TIOCNXCL).
int pinfix_set_exclusive(int descriptor, bool exclusive);

/// ioctl(TIOCGEXCL).
bool pinfix_is_exclusive(int descriptor);

/// The width and height of a terminal, or false if the descriptor is none.
bool pinfix_terminal_size(int descriptor, int *columns, int *rows);

/// Opens the controlling side of a new pseudo-terminal, non-blocking, and writes the other side's path.
int pinfix_open_pty(char *path, int capacity);

/// Blocks the signals whose bits are set and returns a non-blocking descriptor that delivers them.
int pinfix_open_signals(uint64_t bits);

/// The next signal that waits on such a descriptor, or 0.
int pinfix_next_signal(int descriptor);
bool pinfix_signal_is_ignored(int number);

/// Makes the signal remove each path that is noted from now on, the newest first, and then end the process.
void pinfix_remove_drafts_on(int number);
void pinfix_note_draft(const char *path);
void pinfix_claim(int descriptor);
// Also true if the file system cannot tell.
bool pinfix_is_claimed_by_another(int descriptor);

/// A timerfd on CLOCK_BOOTTIME. It is readable from when its time has passed until it is set again.
int pinfix_open_timer(void);
void pinfix_set_timer(int descriptor, int milliseconds);

/// A non-blocking eventfd, which is readable from when it is signalled until it is cleared.
int pinfix_open_event(void);
void pinfix_signal_event(int descriptor);
void pinfix_clear_event(int descriptor);

/// Starts a detached thread that takes none of the signals sent to the process. Returns 0 or an error's number.
int pinfix_start_thread(void *(*body)(void *), void *argument);

/// accept4 with SOCK_NONBLOCK and SOCK_CLOEXEC.
int pinfix_accept(int listener);

/// Starts a program, found on PATH if it has no slash, in a process group of its own with default signal handling.
/// It reads `input`, and both its outputs go to `output`. Returns its process number.
int pinfix_spawn(char *const *arguments, char *const *environment, int input, int output);

/// A file in memory, with no name.
int pinfix_open_memory_file(void);

/// The process's environment, which ends in NULL.
char **pinfix_environment(void);

/// Whether the kernel holds the wall clock to be synchronised.
bool pinfix_clock_is_synchronised(void);

/// One step of getopt_long, in the order given, from argument `*position` on; `*position` is advanced.
/// `names` and `kinds` (no, required or optional argument) describe the long options.
/// Returns a short option's letter, 256 + a long option's index, '?' for an unknown one or ':' for a missing value.
int pinfix_next_option(int count, char *const *arguments, int *position, const char *letters, int name_count,
                       char *const *names, const int *kinds, const char **value);
