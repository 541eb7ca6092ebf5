import Glibc
import PinfixChecks
import PinfixLinux
import PinfixSetup
import PinfixText

/// Checks the live page as a stranger would see it: it must answer, and ask for the password.
struct WebCheck {
    /// systemd has to start the program first, and a board is slow.
    private static let longestWait: Duration = .seconds(20)
    private static let showLog: String = "journalctl -u pinfix-web.socket -u pinfix-web -n 20"

    let tree: Tree

    /// Nil if the page is not turned on.
    var finding: Finding? {
        guard Unit.webSocket.isEnabled(in: tree) else { return nil }
        let path = WebFiles.passwordPath
        guard let password = try? Files.status(tree[path]), password.size > 0 else {
            return Finding(
                .web, .failed(.settings), "The page is turned on, but \(path) holds no password, so it does not start.",
                run: ["sudo pinfix setup --web"])
        }
        guard password.permissions & S_IROTH == 0 else {
            return Finding(
                .web, .failed(.permission), "Every user of this board can read the page's password.",
                run: ["sudo chmod 600 \(path)"])
        }
        guard let port = WebFiles.port(in: tree) else {
            return Finding(.web, .skipped, "The page listens on an address of your own, which is not tried.")
        }
        guard Self.asksForPassword(port: port) else {
            return Finding(
                .web, .failed(.unavailable), "The page does not answer on port \(String(port)).",
                remedy: "Start its socket. If that fails, another program has the port, or the log has the cause.",
                run: ["sudo systemctl restart \(Unit.webSocket.name)", Self.showLog])
        }
        return Finding(.web, .passed, "The page asks for its password at \(WebFiles.addresses(in: tree).alternatives).")
    }

    private static func asksForPassword(port: UInt16) -> Bool {
        guard let address = Endpoint(host: "127.0.0.1", port: port).listeningAddresses.first,
            let socket = try? Descriptor.connecting(to: address), socket.wait(for: POLLOUT, timeout: longestWait),
            socket.send(Array("GET / HTTP/1.0\r\n\r\n".utf8)), socket.wait(for: POLLIN, timeout: longestWait)
        else { return false }
        var answer = [UInt8](repeating: 0, count: 2048)
        guard case .bytes(let count)? = try? socket.read(into: &answer) else { return false }
        return String(decoding: answer[..<count], as: UTF8.self).words.contains(#"realm="pinfix""#)
    }
}
