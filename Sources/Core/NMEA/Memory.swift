/// The single block of memory that a decoder allocates. The framer and the assembler take their tables from it in turn.
struct Arena {
    /// The tables take about 24 KB. Pages that nothing touches cost no memory.
    private static var size: Int { 32 * 1024 }

    private let block: UnsafeMutableRawPointer = .allocate(byteCount: size, alignment: 16)
    private var used: Int = 0

    func deallocate() { block.deallocate() }

    /// Takes the next table from the block. `Element` must hold no references, because the elements are never released.
    mutating func table<Element>(repeating value: Element, count: Int) -> Table<Element> {
        let start = block + used
        // Round the size up to a multiple of 16, so that the next table is aligned.
        used += (MemoryLayout<Element>.stride * count + 15) & ~15
        precondition(used <= Self.size, "the tables have outgrown the arena")
        return Table(base: start.initializeMemory(as: Element.self, repeating: value, count: count), count: count)
    }
}

/// A fixed array in an `Arena`. Unlike `Array`, it has no reference counting or copy-on-write check, and it checks its
/// bounds only in debug builds.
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

    /// A mask with 0x7F in the first `count` lanes and 0 in the rest, for a `count` of 0 to 16. It is loaded from the
    /// right offset of a constant, which is faster than computing it.
    @inline(__always) init(firstLanes count: Int) {
        let steps: StaticString = """
            \u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\u{7F}\
            \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0
            """
        self.init(at: steps.utf8Start + (16 &- count))
    }
}
