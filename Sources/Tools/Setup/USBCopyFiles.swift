import PinfixLinux

/// The files that turn the copy to a stick on: a udev rule that starts the packaged unit, and that unit's drop-in.
enum USBCopyFiles {
    static let rule: SetupFile = SetupFile(path: "/etc/udev/rules.d/63-pinfix-usb-copy.rules", forms: [ruleLine])
    static let dropIn: SetupFile = SetupFile(
        path: SetupFile.dropInPath(of: Unit.usbCopy.name), forms: Sandbox.folderForms)

    /// The rule skips EFI partitions. A Mac puts one on each stick that it formats, and nobody would find a copy there.
    static let ruleLine: String =
        #"ACTION!="remove", SUBSYSTEM=="block", SUBSYSTEMS=="usb", ENV{ID_FS_TYPE}=="vfat|exfat", "#
        + #"ENV{ID_PART_ENTRY_TYPE}!="c12a7328-f81f-11d2-ba4b-00a0c93ec93b|0xef", "#
        + #"TAG+="systemd", ENV{SYSTEMD_WANTS}+="pinfix-usb-copy@%k.service""#
}

extension Plan {
    /// Plans to turn the copy on if that was asked for. While it is on, its unit gets the same folders as the service.
    mutating func prepareUSBCopy(_ sharing: Sharing, sandbox: Sandbox) throws(Failure) {
        let wasOn = tree.has(USBCopyFiles.rule.path)
        if sharing.usbCopy {
            try Unit.usbCopy.checkCanStart(in: tree)
            try put([USBCopyFiles.ruleLine], in: USBCopyFiles.rule)
            if !wasOn {
                notes.append("Anyone who can plug a stick into this board will be able to take its whole history.")
            }
        }
        let lines = sharing.usbCopy || wasOn ? sandbox.folderLines : []
        try put(Sandbox.serviceSection(lines), in: USBCopyFiles.dropIn)
    }
}
