import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings
import PinfixText

/// What a request has done to a region.
package struct RegionEdit: Equatable, Sendable {
    package var name: String
    /// The region as it is stored now. Nil if there is none.
    package var new: Region?
    /// The region that it has replaced, or that was removed.
    package var old: Region?
    /// The file that was changed, if one was.
    package var path: String?
    /// The accuracy of the fix that gave the centre.
    package var accuracy: Metres?
    /// Set if the change will not outlast a power cut.
    package var warning: String?

    package init(name: String, new: Region?, old: Region?) {
        self.name = name
        self.new = new
        self.old = old
    }

    /// Notes that the file at `path` was changed. It reads the mount table.
    package mutating func noteChange(to path: String) {
        self.path = path
        warning = RegionStore.volatilityWarning(for: path) ?? warning
    }
}

// Each of these waits for the disk.
extension RegionStore {
    /// Stores the region in the file at `path`. `fix` is the result of a new search, if the request needs one.
    package func carryOut(_ request: RegionRequest, fix: Position?, in path: String) throws(Failure) -> RegionEdit {
        let (new, old) = try set(request.name, in: path) { old throws(Failure) in
            try request.region(replacing: old, fix: fix)
        }
        var edit = RegionEdit(name: request.name, new: new, old: old)
        edit.accuracy = fix?.accuracy
        edit.noteChange(to: path)
        return edit
    }

    /// Removes the region from each of `paths`, but only if all of them may be changed.
    ///
    /// Give them in the order in which they are read. After a power cut in between, an overruled circle is then never
    /// the one that is left.
    package func carryOutRemoval(of name: String, from paths: [String]) throws(Failure) -> RegionEdit {
        let regions = try regions()
        guard !paths.isEmpty else {
            let remedies = [name.didYouMean(regions.map { $0.name.printable }), "See 'pinfix region list'."]
            throw Failure(.badData, "There is no region \(name.cited).", remedy: remedies.sentences)
        }
        for path in paths { try checkRight(toChange: path) }
        var edit = RegionEdit(name: name, new: nil, old: regions.first { $0.name == name })
        for path in paths {
            try remove(name, from: path)
            edit.noteChange(to: path)
        }
        return edit
    }
}

// The edit's form on the control socket: a `region` record. The keys of the old circle begin with `old_`.
extension RegionEdit {
    func record(at time: Timestamp) -> Record {
        var record = Record(time: time, event: "region")
        record["name"] = .text(name)
        for (prefix, region) in [("", new), ("old_", old)] {
            guard let region else { continue }
            record[prefix + "lat"] = .degrees(region.centre.latitude)
            record[prefix + "lon"] = .degrees(region.centre.longitude)
            record[prefix + "radius_m"] = .rounded(region.radius.value, decimals: 3)
            record[prefix + "watch"] = .flag(region.isWatched)
        }
        record["accuracy_m"] = .rounded(accuracy?.value, decimals: 1)
        record["file"] = .nonEmpty(path)
        record["message"] = .nonEmpty(warning)
        return record
    }

    init?(_ record: Record) {
        guard let name = record.text("name") else { return nil }
        func region(prefix: String) -> Region? {
            guard let latitude = record.number(prefix + "lat"), let longitude = record.number(prefix + "lon"),
                let centre = Coordinate(latitude: latitude, longitude: longitude),
                let radius = record.number(prefix + "radius_m")
            else { return nil }
            var region = Region(name: name, centre: centre, radius: Metres(radius))
            region.isWatched = record[prefix + "watch"] == .flag(true)
            return region
        }
        self.init(name: name, new: region(prefix: ""), old: region(prefix: "old_"))
        accuracy = record.number("accuracy_m").map { Metres($0) }
        path = record.text("file")
        warning = record.text("message")
    }
}
