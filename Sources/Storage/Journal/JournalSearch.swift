import Geo
import Glibc
import PinfixLinux
import PinfixRecords
import PinfixTextFile

/// Finds where to start reading each file of a journal, so as to miss no record at or after a given time.
///
/// It keeps no index. It probes each file for landmarks at even steps, checks that they are in order, and bisects the
/// step in which the time falls. Of a file that ends before that time, only the last landmark onwards is read.
/// Each file is searched by itself, so it does not matter if the time goes back from one file to the next.
struct JournalSearch {
    /// Reading starts this much early, to cover the small steps back in time that `Landmark.tolerance` allows.
    private static let margin: Duration = .seconds(15 * 60)
    /// A smaller journal is read whole, which takes no longer than probing it.
    private static let smallestJournal: Int = 1 << 20
    /// About this many probes are spread over the whole journal. Each costs one read of a few KiB.
    private static let probeCount: Int = 128
    /// How far back from its offset a probe looks for a landmark. Bisecting stops at the same size.
    private static let probeReach: Int = 16 << 10
    /// The first probe is at this offset, and so finds one of the file's first records.
    private static let firstProbe: Int = 2 << 10

    private let start: Timestamp
    /// The distance in bytes between two probes.
    private let step: Int

    /// Returns nil if the files are to be read whole.
    init?(for start: Timestamp?, in paths: [String]) {
        guard let start, start.date != nil else { return nil }
        let size = paths.reduce(0) { $0 + ((try? Files.status($1).size) ?? 0) }
        guard size >= Self.smallestJournal else { return nil }
        self.start = start
        step = max(size / Self.probeCount, Self.probeReach)
    }

    /// Whether reading has reached the wanted time. From there on nothing may be skipped, even in a file with earlier
    /// times, because a later record can end a track or remove a tag.
    func isEnded(by record: Record) -> Bool { record.time.elapsed(since: start) >= .zero && record.isLandmark }

    /// Moves a newly opened file to the landmark where reading should start, and returns that landmark.
    /// Returns nil, and leaves the file at its start, if it must be read whole.
    func seek(in input: InputFile) throws(Failure) -> Landmark? { try Self.seek(in: input, to: startingPoint) }

    /// Likewise, but moves the file to the last landmark before `offset`.
    static func seek(in input: InputFile, toLandmarkBefore offset: Int) throws(Failure) -> Landmark? {
        try seek(in: input) { file, size throws(Failure) in try Landmark.last(in: file, before: min(offset, size)) }
    }

    private static func seek(
        in input: InputFile, to find: (File, _ size: Int) throws(Failure) -> Landmark?
    ) throws(Failure) -> Landmark? {
        let file = File(input.descriptor, name: input.name)
        let status = try file.status()
        guard status.kind == .regular, try !file.needsDecoding() else { return nil }
        guard let landmark = try find(file, status.size), landmark.offset > 0 else { return nil }
        return lseek(input.descriptor.number, landmark.offset, SEEK_SET) < 0 ? nil : landmark
    }

    private func isEarly(_ landmark: Landmark) -> Bool { start.elapsed(since: landmark.time) > Self.margin }

    private func startingPoint(in file: File, size: Int) throws(Failure) -> Landmark? {
        guard let probes = try orderedProbes(in: file, size: size), let index = probes.lastIndex(where: isEarly) else {
            return nil
        }
        if index == probes.count - 1 { return probes[index] }
        return try bisect(file, from: probes[index], to: probes[index + 1])
    }

    /// Returns landmarks from all over the file, ending with its last. Returns nil if the file is not in order.
    private func orderedProbes(in file: File, size: Int) throws(Failure) -> [Landmark]? {
        guard let last = try Landmark.last(in: file, before: size), !last.isRewound else { return nil }
        var probes: [Landmark] = []
        for offset in stride(from: Self.firstProbe, to: last.offset, by: step) {
            if let probe = try Landmark.last(in: file, before: offset, reach: Self.probeReach) { probes.append(probe) }
        }
        probes.append(last)
        // Earlier releases marked nothing, and files that were joined with cat may have marks in the middle only.
        return zip(probes, probes.dropFirst()).allSatisfy(Self.isInOrder) ? probes : nil
    }

    /// Returns an early landmark that is close before the first late one. Returns nil if the file is not in order.
    private func bisect(_ file: File, from first: Landmark, to last: Landmark) throws(Failure) -> Landmark? {
        var early = first
        var late = last
        var searchedUpTo = first.offset
        while late.offset - searchedUpTo > Self.probeReach {
            let middle = (searchedUpTo + late.offset) / 2
            guard let probe = try Landmark.last(in: file, before: middle, reach: Self.probeReach) else {
                searchedUpTo = middle
                continue
            }
            guard Self.isInOrder(early, probe), Self.isInOrder(probe, late) else { return nil }
            if isEarly(probe) {
                early = probe
                searchedUpTo = middle
            } else {
                late = probe
            }
        }
        return early
    }

    private static func isInOrder(_ previous: Landmark, _ next: Landmark) -> Bool {
        !previous.isRewound && Landmark.isInOrder(previous.time, next.time)
    }
}
