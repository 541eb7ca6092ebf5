import Glibc
import PinfixExport
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText
import PinfixWeb

extension Command {
    static let web: Command = Command(
        "pinfix-web", summary: "Serve a live page with the fix, the sky, the anchor watch and the logbook",
        usage: ["--listen ADDRESS:PORT --password-file FILE"],
        details: """
            On a board, 'sudo pinfix setup --web' has systemd run this. It speaks plain HTTP, so use it only on a \
            network that you trust. Sign in with the name pinfix.
             pinfix-web --listen 127.0.0.1:8947 --password-file password.txt
            """,
        options: [
            Option(
                "listen", .named("ADDRESS:PORT"),
                help: "Where to listen, such as 0.0.0.0:8947. Leave it out if systemd passes the socket."),
            Option("password-file", .named("FILE"), help: "The file whose first line is the password."),
            Option(
                "leaflet", .named("DIR"),
                help: "The folder that holds Leaflet's files. The default is \(Leaflet.defaultFolder)."),
        ],
        settings: ["socket", "output", "index", "units"], run: serve)
}

private func serve(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    Heap.shareBetweenThreads()
    guard let passwordFile = arguments.value("password-file") else {
        throw Failure(.usage, "The page never runs without a password.", remedy: "Name its file with --password-file.")
    }
    let password = try Password(readingFile: passwordFile)
    let leaflet = try Leaflet(folder: arguments.value("leaflet") ?? Leaflet.defaultFolder)
    // Mistakes in the settings are reported here, and not again at each request.
    _ = try Settings(arguments, despiteMistakes: Console.warn)
    let passed = Descriptor.passedBySystemd()
    let site = try Site(
        listeners: passed.isEmpty ? try listen(on: arguments.value("listen")) : passed, password: password,
        leaflet: leaflet, endsWhenIdle: !passed.isEmpty
    ) { () throws(Failure) in
        var settings = try Settings(arguments, despiteMistakes: { _ in })
        settings.addStoredRegions { _ in }
        return settings
    }
    try site.run()
    return .done
}

private func listen(on text: String?) throws(Failure) -> [Descriptor] {
    let remedy = "Give --listen an IP address and a port, such as 127.0.0.1:8947."
    guard let text else { throw Failure(.usage, "There is nowhere to listen.", remedy: remedy) }
    let addresses = Endpoint(text)?.listeningAddresses ?? []
    guard !addresses.isEmpty else { throw Failure(.usage, "\(text.cited) is not an address.", remedy: remedy) }
    var listeners: [Descriptor] = []
    for address in addresses {
        do throws(Errno) { listeners.append(try Descriptor.listening(on: address)) } catch {
            // `localhost` stands for ::1 too, which a system without IPv6 lacks.
            if error.code == EAFNOSUPPORT, !listeners.isEmpty { continue }
            throw Failure(
                error.isPermission ? .permission : .unavailable, "Cannot listen on \(text): \(error.reason).",
                remedy: "Choose another port, above 1023.")
        }
    }
    return listeners
}
