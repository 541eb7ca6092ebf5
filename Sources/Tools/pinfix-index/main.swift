import PinfixSettings

Program(
    "pinfix index", summary: "Builds and describes offline address indexes.", commands: [.build, .info],
    settings: Settings.options
).main()
