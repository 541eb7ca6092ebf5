import PinfixLinux

/// What turns the copy to a stick on: a udev rule that starts the packaged unit.
enum USBCopyFiles {
    static let unit: Unit = Unit(name: "pinfix-usb-copy@.service", target: "")
    static let rulePath: String = "/etc/udev/rules.d/63-pinfix-usb-copy.rules"
    static let dropInPath: String = "/etc/systemd/system/\(unit.name).d/50-pinfix-setup.conf"

    /// A Mac puts an EFI partition on a stick, where nobody would find a copy.
    static let rule: [UInt8] = Sandbox.file([
        #"ACTION!="remove", SUBSYSTEM=="block", SUBSYSTEMS=="usb", ENV{ID_FS_TYPE}=="vfat|exfat", "#
            + #"ENV{ID_PART_ENTRY_TYPE}!="c12a7328-f81f-11d2-ba4b-00a0c93ec93b|0xef", "#
            + #"TAG+="systemd", ENV{SYSTEMD_WANTS}+="pinfix-usb-copy@%k.service""#
    ])
}

extension Plan {
    /// Once on, it stays on, and its sandbox follows the service's to wherever the journal is.
    mutating func prepareUSBCopy(isAsked: Bool, sandbox: Sandbox, _ additions: inout Additions) throws(Failure) {
        if isAsked {
            _ = try USBCopyFiles.unit.installedPath(in: tree)
            if !tree.has(USBCopyFiles.rulePath) {
                notes.append("Anyone who can plug a stick into this board will be able to take its whole history.")
            }
            try additions.put(USBCopyFiles.rule, at: USBCopyFiles.rulePath, in: &self)
        }
        let lines = isAsked || tree.has(USBCopyFiles.rulePath) ? sandbox.folderLines : []
        try additions.put(
            lines.isEmpty ? nil : Sandbox.file(["[Service]"] + lines), at: USBCopyFiles.dropInPath, in: &self)
    }
}
