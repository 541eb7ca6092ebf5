import Linux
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
    .address,
    .index,
    .simulate,
    .export,
    .map,
]

Paging.fenceCode()
Program(
    "pinfix", summary: "Finds where this board is, in words, from a GPS receiver.", commands: commands,
    settings: Settings.options
).main()
