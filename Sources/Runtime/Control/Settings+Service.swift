import PinfixJournal
import PinfixLinux
import PinfixReceiver
import PinfixSettings

// Ways for a command to work together with the running service.
extension Settings {
    /// The running service as a source of epochs, if it holds the port that these settings name.
    ///
    /// A port has only one owner, so a command that wants the same port must listen through the service.
    package var serviceHoldingPort: (any EpochSource)? {
        let namesPort = receiver.replay == nil && receiver.network == nil && receiver.device != "-"
        guard namesPort, let heldPort = (try? ControlClient.ask(.status, socket: socket))?.heldPort else { return nil }
        guard let device = receiver.device else { return serviceSource }
        let wantedPort = Files.resolved(device) ?? device
        return wantedPort == Files.resolved(heldPort) ? serviceSource : nil
    }

    /// The running service as a source of epochs, whichever port it uses.
    package var runningService: (any EpochSource)? {
        let isRunning = (try? Descriptor.connected(to: socket)) != nil
        return isRunning ? serviceSource : nil
    }

    /// Whether a service is running that writes to the journal which these settings name.
    var isJournalTheServices: Bool {
        (try? ControlClient.ask(.status, socket: socket))?.journal == FileLocation(output).path
    }

    private var serviceSource: any EpochSource {
        ServiceReceiver(socket: socket, acceptsMissingChecksums: receiver.acceptsMissingChecksums)
    }
}

extension Status {
    /// The port that the service has open, whether or not NMEA comes from it.
    fileprivate var heldPort: String? {
        if let path = link?.path ?? heldPipe { return path }
        guard let waiting, !waiting.preventsListening else { return nil }
        return waiting.port
    }
}
