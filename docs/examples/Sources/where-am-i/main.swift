// where-am-i [DEVICE]: one fix and its address.
import Glibc
import PinfixKit

let source: GPS.Source = CommandLine.arguments.dropFirst().first.map { .device($0) } ?? .automatic

let gps: GPS = GPS(source)
do {
    let position: GPS.Position = try await gps.fix()
    print(position.coordinate.latitude, position.coordinate.longitude, position.address.text ?? "")
} catch let error as GPSError {
    print(error.code == .noSignal ? "Go outside." : error.description)
    exit(1)
}
