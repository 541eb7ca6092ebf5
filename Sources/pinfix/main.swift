import Options

Program("pinfix", summary: "Finds where this board is, in words, from a GPS receiver.", commands: [.simulate]).main()
