import PinfixOptions
import PinfixSettings

Program(
    "pinfix index", summary: "Builds and describes offline address indexes. Without pinfix, run it as pinfix-index.",
    commands: [.build, .info],
    settings: Settings.options
).main()
