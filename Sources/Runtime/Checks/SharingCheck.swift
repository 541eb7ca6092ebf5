import Glibc
import PinfixLinux
import PinfixSettings

/// Checks whether this process may feed chrony and listen for gpsd's programs. It gives findings only for failures,
/// since the service's status shows whether the two work.
struct SharingCheck {
    let settings: Settings

    var failures: [Finding] { [chronyFailure, networkFailure].compactMap { $0 } }

    private var chronyFailure: Finding? {
        guard let path = settings.chronySocket, let error = accessError(path, mode: W_OK), error.isPermission else {
            return nil
        }
        let finding = Finding(
            .chrony, .failed(.permission), "No samples arrive: the service may not write to \(path).",
            remedy: "chrony's unit must give the socket to the group dialout.")
        return finding.about(path, denial: Denial(error, at: path))
    }

    private var networkFailure: Finding? {
        guard settings.gpsdListen != nil, !Descriptor.mayUseNetwork else { return nil }
        return Finding(
            .gpsd, .failed(.permission), "The service's sandbox keeps it from the network, which gpsd-listen needs.",
            remedy: "Have setup open the sandbox for the network.")
    }
}
