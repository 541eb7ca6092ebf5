import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixText

/// An OpenStreetMap file on the card.
///
/// It is known by its name and its contents, and never by its time: the box's clock may be unset, and FAT's times shift
/// with the zone.
struct Extract: Equatable {
    /// The fingerprint reads this many blocks of this size, spread over the file. Reading all of a large extract would
    /// take minutes at each boot.
    private static let sampleCount: Int = 32
    private static let sampleSize: Int = 8192
    /// This leaves room, in a name of 255 bytes, for what an index and its draft add to it.
    private static let longestStem: Int = 40

    let path: String
    let size: Int
    /// The part of its index's name that comes from its own name.
    let stem: String
    let fingerprint: UInt64

    var name: String { Files.name(of: path) }
    var indexName: String { "\(stem).\(String(fingerprint, radix: 16))\(IndexFormat.fileExtension)" }

    /// Whether that is the index of this file, or of an earlier file of this name.
    func isNamesake(ofIndex name: String) -> Bool {
        name.split(separator: ".").dropLast(2) == stem.split(separator: ".")
    }

    /// The paths of the extracts in a folder. A missing folder has none. Hidden files, as macOS's `._`, are skipped.
    static func paths(in folder: String) throws(Failure) -> [String] {
        guard !Files.isMissing(folder), (try? Files.status(folder))?.kind != .regular else { return [] }
        return try Files.names(in: folder).filter(UnbuiltExtract.isExtract).map { folder + "/" + $0 }
    }
}

extension Extract {
    init(reading path: String) throws(Failure) {
        let file = try File(reading: path)
        let size = try file.status().size
        var samples: [UInt8] = []
        let lastStart = max(size - Self.sampleSize, 0)
        for sample in 0..<Self.sampleCount {
            let start = lastStart * sample / (Self.sampleCount - 1)
            samples += try file.bytes(in: start..<start + Self.sampleSize)
        }
        let stem = String(String.UnicodeScalarView(Files.name(of: path).unicodeScalars.prefix(Self.longestStem)))
        self.init(path: path, size: size, stem: stem, fingerprint: samples.fingerprint(seed: UInt64(size)))
    }
}
