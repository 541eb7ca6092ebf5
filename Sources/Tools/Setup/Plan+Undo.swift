import PinfixBoards
import PinfixLinux
import PinfixText

extension Plan {
    /// The changes that take back all of setup's, and keep what the user has edited since.
    ///
    /// It works whatever has become of the settings. `boardSetting` matters only if it is the path of a board file.
    package init(undoing tree: Tree, boardSetting: String? = nil) throws(Failure) {
        self.tree = tree
        let boards = tree.knownBoards(with: boardSetting.flatMap { try? Board.find($0, root: tree["/"]) })
        if let boot = try BootFiles(in: tree, board: nil) {
            try boot.undo(boards: boards, in: &self)
        } else if tree.has("/boot/firmware") {
            notes.append(
                "\(tree["/boot/firmware"].printable) has no config.txt. If it is not mounted, mount it and undo again.")
        }
        try DebianFirmware.undo(setupsLines: boards.flatMap { $0.configLines }, in: &self)
        try restore(ChronyFiles.options)
        let earlier = try EarlierSetup(in: tree)
        let ledSettings = boards.compactMap { $0.panel.wiredLED }.map(AddedSetting.init(led:))
        remove([Self.chronySetting] + ledSettings.withoutRepeats, earlier: earlier)
        let files = [
            Sandbox.dropIn, Sandbox.ledRule, Sandbox.mountRule, ChronyFiles.clock, ChronyFiles.dropIn,
            USBCopyFiles.rule, USBCopyFiles.dropIn,
        ]
        for file in files { try remove(file) }
        try undoWeb()
        try undoUnits(listed: earlier.unitCalls)
        earlier.removeListAndFolders(in: &self)
    }
}
