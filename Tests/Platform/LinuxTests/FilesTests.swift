import Foundation
import Testing

@testable import PinfixLinux

private func inScratchFolder(_ body: (String) throws -> Void) throws {
    let folder = NSTemporaryDirectory() + "/pinfix-" + UUID().uuidString
    try Files.makeFolder(folder + "/a/b")
    defer { try? FileManager.default.removeItem(atPath: folder) }
    try body(folder + "/a/b")
}

@Test func aReplacementKeepsPermissionsAndLeavesNoDraft() throws {
    try inScratchFolder { folder in
        try Files.replace(folder + "/file", with: [1], mode: 0o600)
        try Replacement(of: folder + "/file").file.write([2, 2])
        #expect(try Files.read(folder + "/file", limit: 9) == [1])
        try Files.replace(folder + "/file", with: [3])
        #expect(try Files.read(folder + "/file", limit: 9) == [3])
        #expect(try Files.status(folder + "/file").permissions == 0o600)
        #expect(try Files.names(in: folder) == ["file"])
    }
}

@Test func onlyAFileIsReplaced() throws {
    try inScratchFolder { folder in
        #expect(mkfifo(folder + "/pipe", 0o600) == 0)
        #expect(throws: Errno(EINVAL).writing(folder + "/pipe")) { try Files.replace(folder + "/pipe", with: []) }
        #expect(throws: Errno(EISDIR).writing(folder)) { try Files.replace(folder, with: []) }
    }
}

@Test func anEndlessFileIsRefused() {
    #expect(throws: Errno(EFBIG).reading("/dev/zero")) { try Files.read("/dev/zero", limit: 10_000) }
}

@Test(
    arguments: [(nil, -1), (.seconds(-1), 0), (.microseconds(1), 1), (.seconds(1e12), 86_400_000)]
        as [(Duration?, CInt)])
func timeoutsRoundUp(timeout: Duration?, expected: CInt) {
    #expect(pollMilliseconds(timeout) == expected)
}
