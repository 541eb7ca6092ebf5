import Options
import Settings

private let commands: [Command] = [
    .run,
    .once,
    .track,
    .start,
    .stop,
    .status,
    .last,
    .tag,
    .decode,
    .simulate,
    .export,
    .map,
]

Program(
    "pinfix", summary: "Finds where this board is, in words, from a GPS receiver.", commands: commands,
    settings: Settings.options
).main()
