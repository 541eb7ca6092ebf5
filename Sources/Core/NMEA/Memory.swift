/// The one block of memory that a decoder works in. Its parts take their tables from a copy of the arena.
struct Arena {
    /// The tables take about 22 KB. Pages that nothing touches cost no memory.
    private static var size: Int { 32 * 1024 }

    private let block: UnsafeMutableRawPointer = .allocate(byteCount: size, alignment: 16)
    private var used: Int = 0

    func deallocate() { block.deallocate() }

    /// Only for values that hold no references, since nothing destroys them.
    mutating func table<Element>(repeating value: Element, count: Int) -> Table<Element> {
        let start = block + used
        used += (MemoryLayout<Element>.stride * count + 15) & ~15
        precondition(used <= Self.size, "the tables have outgrown the arena")
        return Table(base: start.initializeMemory(as: Element.self, repeating: value, count: count), count: count)
    }
}

/// An array would check its bounds and its owners at each use. A table checks its bounds in debug builds only.
struct Table<Element> {
    let base: UnsafeMutablePointer<Element>
    let count: Int

    subscript(index: Int) -> Element {
        @_transparent unsafeAddress { UnsafePointer(address(of: index)) }
        @_transparent nonmutating unsafeMutableAddress { address(of: index) }
    }

    @_transparent private func address(of index: Int) -> UnsafeMutablePointer<Element> {
        assert(index >= 0 && index < count)
        return base + index
    }
}

extension Block {
    @inline(__always) init(at pointer: UnsafePointer<UInt8>) {
        self = UnsafeRawPointer(pointer).loadUnaligned(as: Block.self)
    }

    /// A mask that keeps the ASCII in the first `count` lanes, which is 0 to 16.
    @inline(__always) init(firstLanes count: Int) {
        let steps: StaticString = """
            \u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\
            \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0
            """
        self.init(at: steps.utf8Start + (16 &- count))
    }
}
