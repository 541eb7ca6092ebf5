// The commands of pinfix-index and pinfix-web. They are described here, and not in those programs, because pinfix
// writes them into its man page. Each program supplies the action.
extension Command {
    package static func indexBuild(run: @escaping Action) -> Command {
        Command(
            "build", summary: "Turn an OpenStreetMap extract into an address index", usage: ["EXTRACT [-o INDEX]"],
            details: """
                EXTRACT is an .osm.pbf, .osm, .osm.gz or .osm.bz2 file. An index that is already there is replaced \
                only once the new one is complete, and a running service picks it up. Scratch files go in the \
                index's folder.

                  sudo pinfix index build liechtenstein-latest.osm.pbf
                  pinfix index build switzerland.osm.pbf --bbox 8.4,47.3,8.7,47.5 -o zurich.pinfix
                """,
            options: [
                Option(
                    "output", letter: "o", .named("PATH"),
                    help: "The index to write, or a folder to write it in. The default is the first 'index' setting."),
                Option("bbox", .named("WEST,SOUTH,EAST,NORTH"), help: "Keep only this area, in degrees."),
                Option("language", .named("CODE"), help: "Prefer names in this language, such as en."),
            ],
            operandCount: 1...1, run: run)
    }

    package static func indexInfo(run: @escaping Action) -> Command {
        Command(
            "info", summary: "Describe indexes and check them for damage", usage: ["[INDEX...]"],
            details: """
                INDEX is a file or a folder of them. With no INDEX, the installed indexes are described.

                  pinfix index info
                """,
            settings: ["index", "format"], operandCount: 0...Int.max, run: run)
    }

    package static func web(leafletFolder: String, run: @escaping Action) -> Command {
        Command(
            "pinfix-web", summary: "Serve the live page, with the fix, the sky, the anchor watch and the logbook",
            usage: ["--listen ADDRESS:PORT --password-file FILE"],
            details: """
                On a board, 'sudo pinfix setup --web' has systemd run this. It speaks plain HTTP, so use it only on \
                a network that you trust. Sign in with the name pinfix.

                  pinfix-web --listen 127.0.0.1:8947 --password-file password.txt
                """,
            options: [
                Option(
                    "listen", .named("ADDRESS:PORT"),
                    help: "Where to listen, such as 0.0.0.0:8947. Leave it out if systemd passes the socket."),
                Option("password-file", .named("FILE"), help: "The file whose first line is the password."),
                .leaflet(defaultFolder: leafletFolder),
            ],
            settings: ["socket", "journal", "index", "units"], leading: ["listen", "password-file"], run: run)
    }
}

extension Option {
    package static func leaflet(defaultFolder: String) -> Option {
        Option(
            "leaflet", .named("DIR"), help: "The folder that holds Leaflet's files. The default is \(defaultFolder).")
    }
}
