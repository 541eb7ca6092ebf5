// ask-service [SOCKET]: one fix from the receiver that the running service holds.
import PinfixKit

let source: GPS.Source = CommandLine.arguments.dropFirst().first.map { .service(socket: $0) } ?? .service
let position: GPS.Position = try await GPS(source).fix()
print(position.coordinate.latitude, position.coordinate.longitude)
