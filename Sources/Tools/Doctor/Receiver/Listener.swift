/// The process that has the receiver open while doctor examines it.
enum Listener: Sendable {
    case doctor
    case service
}
