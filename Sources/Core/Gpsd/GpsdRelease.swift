/// The release of gpsd that the server says it is. cgps and xgps warn, and pause for seconds, unless it is their own.
/// So it is the release that this system's packages have. What pinfix sends is the same in both.
package struct GpsdRelease: Sendable {
    let name: String
    let minorProtocol: Int

    /// Takes the text of /etc/debian_version. Debian 12 has gpsd 3.22, as has Ubuntu 22.04, which says "bookworm/sid".
    /// Debian 13 and Ubuntu 24.04 have 3.25.
    package init(debianVersion: String?) {
        let isBookworm = ["12", "bookworm"].contains { debianVersion?.hasPrefix($0) == true }
        name = isBookworm ? "3.22" : "3.25"
        minorProtocol = isBookworm ? 14 : 15
    }
}
