import PinfixLinux
import Testing

@testable import PinfixJournal

private let card = Mount(folder: "/", type: "ext4")
private let overlay = Mount(folder: "/", type: "overlay", options: ["rw", "upperdir=/media/root-rw/overlay"])

private let systems: [([Mount], String, FileLocation.Volatility?)] = [
    ([card, Mount(folder: "/var/li", type: "tmpfs")], "", nil),
    ([card, Mount(folder: "/var/lib", type: "tmpfs")], "", .memory),
    ([Mount(folder: "/", type: "rootfs"), card], "", nil),
    ([overlay, Mount(folder: "/media/root-rw", type: "tmpfs")], "", .overlay),
    ([overlay, Mount(folder: "/media/root-rw", type: "ext4")], "", nil),
    ([overlay], "quiet overlayroot=tmpfs:recurse=0", .overlay), ([overlay], "boot=overlay", .overlay),
    ([overlay], "quiet", nil),
    ([overlay, Mount(folder: "/var/lib/pinfix", type: "vfat")], "overlayroot=tmpfs", nil),
]

@Test(arguments: systems)
func aFileIsVolatileIfItsWritesEndInMemory(mounts: [Mount], flags: String, expected: FileLocation.Volatility?) {
    #expect(FileLocation.volatility(of: "/var/lib/pinfix", among: mounts, kernelFlags: flags) == expected)
}
