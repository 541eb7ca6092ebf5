import Geo
import Geocoder
import Glibc
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings
import PinfixSetup
import PinfixText

/// The address indexes and the journal.
struct StorageChecks {
    /// Reading more than this from a memory card would keep the user waiting.
    private static let verifyLimit: Int = 128 << 20
    private static let lowSpace: UInt64 = 16 << 20

    let settings: Settings
    let tree: Tree
    /// Whether the files must suit the installed service's user and sandbox, as well as whoever runs doctor.
    let isForUnit: Bool

    func indexes(at fix: Fix?) -> [Finding] {
        let geocoder = Geocoder(indexPaths: settings.indexPaths)
        let maps = geocoder.unbuiltMaps().map {
            Finding(.index, .warning, $0.problem, remedy: $0.remedy, run: [$0.command])
        }
        return builtIndexes(of: geocoder, at: fix, hasUnbuiltMaps: !maps.isEmpty) + maps
    }

    private func builtIndexes(of geocoder: Geocoder, at fix: Fix?, hasUnbuiltMaps: Bool) -> [Finding] {
        let size = geocoder.indexes().reduce(0) { $0 + ((try? Files.status($1.path))?.size ?? 0) }
        let indexes = geocoder.indexes(verifying: size <= Self.verifyLimit)
        let place = settings.indexPaths.first { (try? Files.status($0))?.kind != .regular } ?? Settings.defaultIndex
        let build = "sudo pinfix index build REGION.osm.pbf -o \((place + "/region.pinfix").shellWord)"
        let findings = indexes.map { index in
            if let problem = index.problem { return Finding(.index, problem) }
            if isForUnit, let finding = hidden(index.path) { return finding }
            if let newer = geocoder.successor(of: index.path) { return superseded(index, by: newer) }
            return Finding(.index, .passed, index.path + (size <= Self.verifyLimit ? " is intact." : " opens."))
        }
        if indexes.isEmpty {
            guard !hasUnbuiltMaps else { return [] }
            let message = "There is none, so addresses name only the nearest town."
            let remedy = "Build one from an OpenStreetMap extract."
            return [Finding(.index, .warning, message, remedy: remedy, run: [build])]
        }
        guard let fix, findings.allSatisfy({ $0.failure == nil }),
            [.town, .none].contains(geocoder.address(of: fix.coordinate).match)
        else { return findings }
        let gap = Finding(
            .index, .warning, "No index has a street or an area at this position.",
            remedy: "Build one from an OpenStreetMap extract of this region.", run: [build])
        return findings + [gap]
    }

    /// A map with no date counts as newer once it is copied or rebuilt, so only its owner knows which to keep.
    private func superseded(_ index: IndexStatus, by newer: IndexStatus) -> Finding {
        let areDated = index.header?.dataTime != nil && newer.header?.dataTime != nil
        let message = "\(index.path) is superseded: \(newer.path) covers the same area, and "
        guard areDated else {
            return Finding(
                .index, .warning, message + "was written later.", remedy: "Delete the one that is from the older map.")
        }
        return Finding(
            .index, .warning, message + "is newer.", remedy: "Delete it to free its space.",
            run: ["sudo rm \(index.path.shellWord)"])
    }

    /// `service` is the status of the running service, which writes with rights of its own.
    func journal(service: Status?) -> [Finding] {
        if let problem = service?.problem, problem.code == .journal {
            return [Finding(.journal, Failure(.inputOutput, problem.message))] + (isForUnit ? sandbox : [])
        }
        let path = service?.journal ?? settings.output
        var nearest = path
        while !Files.exists(nearest), Files.folder(of: nearest) != nearest { nearest = Files.folder(of: nearest) }
        var findings = isForUnit ? sandbox : []
        if service == nil, let failure = FileLocation(path).mountFailure {
            return findings + [Finding(.journal, failure)]
        }
        for warning in service.map({ $0.warning.map { [$0] } ?? [] }) ?? settings.journal.warnings {
            findings.append(Finding(.journal, Failure(.settings, warning.message)).asWarning)
        }
        if let finding = unwritable(path, nearest: nearest, byUser: service == nil) ?? space(at: nearest) {
            findings.append(finding)
        }
        guard findings.allSatisfy({ $0.failure == nil }) else { return findings }
        do throws(Failure) {
            var reader = try BackwardReader(path)
            let last = try reader.next().map { "ends with '\($0.event)' at \($0.time.iso8601)" }
            return findings + [Finding(.journal, .passed, "\(path) \(last ?? "has no records yet").")]
        } catch {
            return findings + [Finding(.journal, error)]
        }
    }

    private var sandbox: [Finding] {
        do throws(Failure) {
            let sandbox = try Sandbox(
                output: settings.output, readable: settings.serviceJournal.readable,
                latest: settings.latestPath(hasSocket: false), activityLEDs: [], in: tree)
            guard !sandbox.allowsOutput else {
                return sandbox.notes.map { Finding(.journal, Failure(.permission, $0)).asWarning }
            }
            let isOutputAllowed = try Sandbox(output: settings.output, activityLEDs: [], in: tree).allowsOutput
            let path = isOutputAllowed ? "The folder of 'readable' or 'latest'" : settings.output
            let finding = Finding(
                .journal, .failed(.permission), "\(path) is outside the service's sandbox.",
                remedy: "Let the service write there.",
                run: ["sudo pinfix setup", "sudo systemctl daemon-reload", "sudo systemctl restart pinfix"])
            return [finding]
        } catch {
            return [Finding(.journal, error)]
        }
    }

    private func hidden(_ index: String) -> Finding? {
        let path = Files.resolved(index) ?? index
        let isHidden = ["/home", "/root", "/tmp", "/var/tmp"].contains(where: path.isPath)
        guard let status = try? Files.status(path), isHidden || !tree.serviceHas(0o4, to: status) else { return nil }
        let command =
            path.isPath(within: Settings.defaultIndex)
            ? "sudo chmod a+r \(path.shellWord)" : "sudo install -m 644 \(path.shellWord) \(Settings.defaultIndex)"
        return Finding(
            .index, .failed(.permission), "The service may not read \(index).",
            remedy: "Keep it in \(Settings.defaultIndex), where everyone may read it.", run: [command])
    }

    private func unwritable(_ path: String, nearest: String, byUser: Bool) -> Finding? {
        guard let status = try? Files.status(nearest) else { return nil }
        if (status.kind == .directory) == (nearest == path) {
            return Finding(.journal, Errno(nearest == path ? EISDIR : ENOTDIR).writing(path))
        }
        if isForUnit, nearest == path, !tree.serviceHas(0o6, to: status) {
            return Finding(
                .journal, .failed(.permission), "The service may not write \(path).", remedy: "Give it to the service.",
                run: [
                    "sudo chown \(Sandbox.user):\(Sandbox.group) \(path.shellWord)", "sudo chmod 660 \(path.shellWord)",
                ])
        }
        guard byUser, access(nearest, W_OK) != 0 else { return nil }
        let error: Errno = .last
        // The service's own folder is not meant to be written by its users.
        let isServices = error.isPermission && (isForUnit || path == Settings().output)
        return isServices ? nil : Finding(.journal, error.writing(path))
    }

    private func space(at path: String) -> Finding? {
        var disk = statvfs()
        guard statvfs(path, &disk) == 0, disk.f_blocks > 0 else { return nil }
        let free = UInt64(disk.f_bavail) &* UInt64(disk.f_frsize)
        guard free < Self.lowSpace else { return nil }
        return Finding(
            .journal, free == 0 ? .failed(.inputOutput) : .warning, "Its disk has \(String(free / 1024)) KiB free.",
            remedy: "Free some space, or set 'keep' so that old journals are removed.")
    }
}
