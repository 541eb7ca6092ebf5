import PinfixLinux
import PinfixSettings
import Testing

@testable import PinfixSetup

private let everything: Sharing = Sharing(chrony: true, gpsd: true, usbCopy: true)
private let settingsForEveryFile: String = "led = activity\noutput = /media/log/a.log\nlatest = /home/pi/now.json\n"

private func cardThatNeedsEveryFile() throws -> Card {
    let card = try Card(settings: settingsForEveryFile)
    try card.put("LABEL=LOG /media/log vfat nofail 0 0\n", at: "/etc/fstab")
    return card
}

private let setupFiles: [SetupFile] = [
    Sandbox.dropIn, Sandbox.ledRule, Sandbox.mountRule, ChronyFiles.clock, ChronyFiles.dropIn, USBCopyFiles.rule,
    USBCopyFiles.dropIn,
]

@Suite struct PlanTests {
    @Test func planningChangesNothingAndUndoTakesBackEveryFile() throws {
        let card = try cardThatNeedsEveryFile()
        let before = try card.files()
        let plan = try card.planSetup(everything)
        #expect(try card.files() == before)

        try plan.carryOut()
        #expect(setupFiles.allSatisfy { card.tree.has($0.path) })
        #expect(Unit.gpsdSocket.isEnabled(in: card.tree))
        #expect(try card.planSetup(everything).isEmpty)
        #expect(try card.planSetup().isEmpty)

        try card.planUndo().carryOut()
        #expect(try card.files() == before)
        #expect(try card.planUndo().isEmpty)
    }

    @Test(arguments: setupFiles.map { $0.path })
    func anEditedFileIsNeitherReplacedNorRemoved(path: String) throws {
        let card = try cardThatNeedsEveryFile()
        var expected = try card.files()
        try card.planSetup(everything).carryOut()
        expected[path] = try card.text(at: path) + "# Mine.\n"
        try card.put(expected[path]!, at: path)

        #expect(throws: Failure.self) { try card.planSetup(everything) }
        let undo = try card.planUndo()
        #expect(undo.notes.count == 1)
        try undo.carryOut()
        #expect(try card.files() == expected)
    }

    @Test func bothBackupsAreWrittenFirstAndTheConsoleGoesBeforeTheUARTIsSwitchedOn() throws {
        let plan = try Card().planSetup()
        let written = (plan.preparations + plan.steps).compactMap { step in
            if case .write = step.action { step.path } else { nil }
        }
        let files = [Card.commandLine, Card.config]
        #expect(written == files.map { $0 + ".pinfix-backup" } + files)
    }

    @Test(arguments: [Card.config, Card.commandLine, Settings.defaultPath])
    func aFileThatIsEditedWhileTheUserIsAskedStopsThePlan(path: String) throws {
        let card = try Card()
        let plan = try card.planSetup(Sharing(chrony: true))
        try card.put(try card.text(at: path) + "\n", at: path)
        let before = try card.files()
        #expect(throws: Failure.self) { try plan.carryOut() }
        #expect(try card.files().filter { !$0.key.hasSuffix(".pinfix-backup") } == before)
    }

    /// A power cut is modelled as a plan that ends early.
    @Test func aSetupThatIsCutShortAtAnyStepCanBeFinishedAndUndone() throws {
        let stepCount = try cardThatNeedsEveryFile().planSetup(everything).steps.count
        for count in 0..<stepCount {
            let card = try cardThatNeedsEveryFile()
            let before = try card.files()
            var plan = try card.planSetup(everything)
            plan.steps = Array(plan.steps.prefix(count))
            try plan.carryOut()
            if count.isMultiple(of: 2) {
                try card.planSetup(everything).carryOut()
                #expect(Unit.gpsdSocket.isEnabled(in: card.tree))
            }
            try card.planUndo().carryOut()
            #expect(try card.files() == before, "after \(count) steps")
        }
    }

    @Test func anUndoThatIsCutShortAtAnyStepCanBeFinished() throws {
        let card = try cardThatNeedsEveryFile()
        let before = try card.files()
        try card.planSetup(everything).carryOut()
        let stepCount = try card.planUndo().steps.count
        for _ in 0..<stepCount {
            var plan = try card.planUndo()
            plan.steps = Array(plan.steps.prefix(1))
            try plan.carryOut()
        }
        #expect(try card.files() == before)
    }

    @Test func undoFindsACommandLineThatOnlyOneModelUses() throws {
        let card = try Card()
        try card.put("compatible = raspberrypi,4-model-b\nconsole = serial0\n", at: "/etc/pinfix/boards/a.board")
        try card.put("[pi4]\ncmdline=four.txt\n", at: Card.config)
        try card.put("console=serial0 root=a\n", at: "/boot/firmware/four.txt")
        let before = try card.files()
        try card.planSetup().carryOut()
        #expect(try card.text(at: "/boot/firmware/four.txt") == "console=tty1 root=a\n")
        try card.planUndo().carryOut()
        #expect(try card.files() == before)
    }
}

@Test(arguments: [
    (#"ReadWritePaths="-/srv/gps""#, true),
    (#"ReadWritePaths="-/srv/100%% \"my\" trips\\""#, true),
    (#"BindPaths="-/home/pi/gps""#, true),
    ("IPAddressDeny=", true),
    ("ReadWritePaths=/srv/gps", false),
    (#"ReadWritePaths="-/srv/gps" /srv/mine"#, false),
    (#"ReadWritePaths="-/srv/gps" "-/srv/mine""#, false),
    (#"#ReadWritePaths="-/srv/gps""#, false),
    ("IPAddressDeny=10.0.0.0/8", false),
    ("Nice=5", false),
])
func aDropInIsSetupsOnlyIfEachLineHasOneOfItsForms(line: String, isSetups: Bool) {
    #expect(Sandbox.dropIn.isUnedited(SetupFile.contents(["[Service]", line])) == isSetups)
    #expect(!Sandbox.dropIn.isUnedited(Array("[Service]\n\(line)\n".utf8)))
}
