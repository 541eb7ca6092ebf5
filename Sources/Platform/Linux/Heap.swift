import PinfixCLinux

/// Keeps the heap of a process that runs for months small. A library must leave these choices to its program.
package enum Heap {
    /// Has all threads share one heap. Otherwise each gets its own, and keeps the pages that it has ever used.
    package static func shareBetweenThreads() { mallopt(M_ARENA_MAX, 1) }

    /// Gives the pages that hold only freed memory back to the kernel.
    package static func trim() { malloc_trim(0) }
}
