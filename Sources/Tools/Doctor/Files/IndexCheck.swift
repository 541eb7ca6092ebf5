import Geo
import Geocoder
import PinfixAddressIndex
import PinfixChecks
import PinfixLinux
import PinfixSettings
import PinfixText

/// Checks the content of the address indexes: whether they are intact and current, and cover the receiver's position.
struct IndexCheck {
    /// Indexes are read in full only up to this total size in bytes. More would take too long from a memory card.
    private static let verifyLimit: Int = 128 << 20

    let paths: [String]
    /// Whether the running service could open each of its indexes. It is empty if no service runs.
    let serviceFindings: [Finding]

    func findings(at fix: Fix?) -> [Finding] {
        let geocoder = Geocoder(indexPaths: paths)
        let built = builtIndexes(of: geocoder)
        let unbuilt = geocoder.unbuiltExtracts().map {
            Finding(.index, .warning, $0.problem, remedy: $0.remedy, run: [$0.command])
        }
        if built.isEmpty, unbuilt.isEmpty {
            let none = Finding(
                .index, .warning, "There is no index, so addresses name only the nearest town.",
                remedy: "Build one from an OpenStreetMap extract.", run: [buildCommand])
            return [none]
        }
        guard let fix, !built.isEmpty, geocoder.indexes().allSatisfy({ $0.problem == nil }),
            [.town, .none].contains(geocoder.address(of: fix.coordinate).match)
        else { return built + unbuilt }
        let gap = Finding(
            .index, .warning, "No index has a street or an area at this position.",
            remedy: "Build one from an OpenStreetMap extract of this region.", run: [buildCommand])
        return built + [gap] + unbuilt
    }

    private func builtIndexes(of geocoder: Geocoder) -> [Finding] {
        let sizes = geocoder.indexes().compactMap { try? Files.status($0.path).size }
        let verifies = sizes.reduce(0, +) <= Self.verifyLimit
        let serviceFailures = serviceFindings.filter { $0.isFailure }
        let others = geocoder.indexes(verifying: verifies).filter { index in
            !serviceFailures.contains { $0.path == index.path }
        }
        return serviceFailures
            + others.map { index in
                if let problem = index.problem {
                    // An index that only doctor may not read is no fault, as long as the service can open it.
                    let servicesView = serviceFindings.first { $0.path == index.path }
                    if problem.isPermission, let servicesView { return servicesView }
                    return Finding(.index, problem)
                }
                if let newer = geocoder.successor(of: index.path) { return superseded(index, by: newer) }
                if let gain = index.header?.gainOfRebuilding {
                    return Finding(
                        .index, .warning, "\(index.path) works, but has an older format. \(gain)",
                        remedy: "Build it again from an OpenStreetMap extract.",
                        run: ["sudo pinfix index build REGION.osm.pbf -o \(index.path.shellWord)"])
                }
                return Finding(.index, .passed, verifies ? "\(index.path) is intact." : "\(index.path) opens.")
            }
    }

    private func superseded(_ index: IndexStatus, by newer: IndexStatus) -> Finding {
        let start = "\(index.path) is superseded: \(newer.path) covers the same area"
        guard index.header?.dataTime != nil, newer.header?.dataTime != nil else {
            // Without the extracts' own dates, the file that was written last wins, even if its data is older. So
            // doctor cannot say which file to delete.
            return Finding(
                .index, .warning, start + ", and was written later.",
                remedy: "Delete the one that is from the older extract.")
        }
        return Finding(
            .index, .warning, start + ", and is newer.", remedy: "Delete the superseded index to free its space.",
            run: ["sudo rm \(index.path.shellWord)"])
    }

    private var buildCommand: String {
        let folder = paths.first { (try? Files.status($0))?.kind != .regular } ?? Settings.defaultIndex
        return "sudo pinfix index build REGION.osm.pbf -o \((folder + "/region.pinfix").shellWord)"
    }
}
