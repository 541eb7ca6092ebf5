import Foundation
import PinfixJournal
import PinfixLinux
import PinfixSettings
import Testing

@testable import PinfixChecks

/// Refusals that depend on the user or on mounts are in Tests/EndToEnd/test_doctor_service.py.
private final class Scratch {
    let path = FileManager.default.temporaryDirectory.path + "/" + UUID().uuidString

    init() throws { try Files.makeFolder(path) }
    deinit { try? FileManager.default.removeItem(atPath: path) }

    func put(_ name: String, _ text: String, mode: mode_t = 0o755) throws -> String {
        try Files.replace("\(path)/\(name)", with: Array(text.utf8), mode: mode)
        return "\(path)/\(name)"
    }

    func journalFindings(output: String) -> [Finding] {
        var settings = Settings()
        settings.journal.path = "\(path)/\(output)"
        settings.socket = path + "/control"
        return OwnChecks.run(settings).filter { $0.check == .journal }
    }
}

private let headers: [(String, ProgramFormat)] = [
    ("\u{7F}ELF\u{2}", .binary), ("#!/bin/sh\necho", .script(interpreter: "/bin/sh")),
    ("#! /bin/sh -e\n", .script(interpreter: "/bin/sh")), ("#!/bin/sh", .script(interpreter: "/bin/sh")),
    ("#!/usr/bin/env python3\n", .scriptThroughEnv(env: "/usr/bin/env", name: "python3")),
    ("#!/usr/bin/env python3 -u\n", .scriptThroughEnv(env: "/usr/bin/env", name: "python3 -u")),
    ("#!/usr/bin/env -S A=1 python3 -u\n", .scriptThroughEnv(env: "/usr/bin/env", name: "python3")),
    ("#!/bin/sh\r\n", .unknown), ("\u{FEFF}#!/bin/sh\n", .unknown), ("#!\n", .unknown), ("", .unknown),
]

@Test(arguments: headers)
func aProgramsFirstLineIsReadAsTheKernelReadsIt(header: String, format: ProgramFormat) {
    #expect(ProgramFormat(header: Array(header.utf8)) == format)
}

private let hooks: [(text: String, mode: mode_t, status: PinfixLinux.ExitStatus?, denial: Denial.Reason?)] = [
    ("#!/bin/sh\n", 0o755, nil, nil), ("#!/bin/sh\n", 0o644, .permission, .forbidden),
    ("#!/absent/sh\n", 0o755, .missingInput, .missing), ("echo\n", 0o755, .badData, nil),
    ("#!/bin\n", 0o755, .settings, nil),
    // The kernel does not look an interpreter up in PATH.
    ("#!sh\n", 0o755, .missingInput, .missing),
]

@Test(arguments: hooks)
func aHookAndItsInterpreterAreChecked(
    text: String, mode: mode_t, status: PinfixLinux.ExitStatus?, denial: Denial.Reason?
) throws {
    let scratch = try Scratch()
    defer { withExtendedLifetime(scratch) {} }
    let finding = HookCheck().finding(for: try scratch.put("hook", text, mode: mode))
    #expect(finding.exitStatus == status && finding.denial?.reason == denial)
}

@Test func aBareNameIsTheFirstMatchInPathThatMayBeExecuted() throws {
    let (first, second) = (try Scratch(), try Scratch())
    defer { withExtendedLifetime((first, second)) {} }
    let check = HookCheck(searchPath: "\(first.path):\(second.path)")
    #expect(check.finding(for: "siren").exitStatus == .missingInput)
    _ = try first.put("siren", "#!/bin/sh\n", mode: 0o644)
    #expect(check.finding(for: "siren").exitStatus == .permission)
    let usable = try second.put("siren", "#!/bin/sh\n")
    #expect(check.finding(for: "siren").message == "\(usable) can run.")
}

@Test func aJournalThatCouldBeCreatedPassesAndIsNotCreated() throws {
    let scratch = try Scratch()
    #expect(scratch.journalFindings(output: "new/fixes.log").map { $0.result } == [.passed])
    #expect(try Files.names(in: scratch.path) == [])
}

@Test(arguments: ["fixes.log", "where.txt"])
func aFolderInPlaceOfAFileFails(name: String) throws {
    let scratch = try Scratch()
    try Files.makeFolder("\(scratch.path)/\(name)")
    let failures = scratch.journalFindings(output: "fixes.log").filter { $0.isFailure }
    #expect(failures.map { $0.path } == ["\(scratch.path)/\(name)"])
}

@Test func aFileInPlaceOfTheJournalsFolderFails() throws {
    let scratch = try Scratch()
    _ = try scratch.put("file", "")
    #expect(scratch.journalFindings(output: "file/fixes.log").map { $0.exitStatus } == [.inputOutput])
}

@Test func aPipeWithNoReaderPasses() throws {
    let scratch = try Scratch()
    try #require(mkfifo(scratch.path + "/pipe", 0o600) == 0)
    #expect(scratch.journalFindings(output: "pipe").map { $0.result } == [.passed])
}
