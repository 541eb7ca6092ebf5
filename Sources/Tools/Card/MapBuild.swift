import Glibc
import PinfixLinux
import PinfixText

/// One run of pinfix-index. It is another process, so that a crash or a lack of memory can be reported.
struct MapBuild {
    enum Outcome: Equatable {
        case built
        /// With a verdict, the build is not tried again at the next boot.
        case failed(String, Extract.Verdict?)
    }

    /// A build's scratch files and its index together take up to this many times the size of a .pbf.
    private static let roomPerByte: Int = 3
    /// So much room is always left to the journal, or a quarter of a partition that is smaller than 2 GB.
    private static let journalsRoom: Int = 512 << 20
    private static let checkPeriodMicroseconds: UInt32 = 100_000
    private static let checksPerReport: Int = 20

    let extract: Extract
    let folder: String

    private var name: String { extract.name.cited }

    private var noRoom: String {
        "The card has no room to index the extract \(name). Use one of a smaller region, or remove other extracts."
    }

    /// `report` is given the progress in words, every two seconds.
    func run(report: (String) -> Void) -> Outcome {
        let isPacked = extract.name.asciiLowercased.hasSuffix(".pbf")
        guard spareRoom > (isPacked ? extract.size * Self.roomPerByte : 0) else { return .failed(noRoom, nil) }
        do throws(Failure) {
            let output = try File(scratchIn: folder, name: "the messages of pinfix-index")
            let child = try start(output: output)
            var checks = 0
            while true {
                if let ending = child.reap() { return outcome(of: ending, message: lastLine(of: output)) }
                guard spareRoom > 0 else {
                    child.kill()
                    _ = try? child.wait()
                    return giveUpForRoom()
                }
                if checks.isMultiple(of: Self.checksPerReport) { report(progress(from: lastLine(of: output))) }
                checks += 1
                usleep(Self.checkPeriodMicroseconds)
            }
        } catch {
            return .failed("The extract \(name) could not be indexed. \(error.message)", nil)
        }
    }

    private func start(output: File) throws(Failure) -> Child {
        let program = (Files.programFolder ?? "/usr/bin") + "/pinfix-index"
        let command = [program, "build", extract.path, "--output", "\(folder)/\(extract.indexName)"]
        do {
            return try Child(command, environment: Environment.all, input: [], output: output.descriptor)
        } catch {
            throw Failure(.unavailable, "Cannot run \(program): \(error.reason).", remedy: "Update the card.")
        }
    }

    private func outcome(of ending: Child.Ending, message: String) -> Outcome {
        let start = "The extract \(name) could not be indexed."
        switch ending {
        case .exited(status: 0): return spareRoom > 0 ? .built : giveUpForRoom()
        case .exited(ExitStatus.badData.rawValue): return .failed("\(start) \(message)", .bad)
        case .exited, .signalled(SIGTERM): return .failed("\(start) \(message) The next boot tries again.", nil)
        case .signalled(SIGKILL): return .failed("\(start) It needs too much memory. Use a smaller region.", .bad)
        case .signalled: return .failed("\(start) The builder crashed on it. Download it again.", .bad)
        }
    }

    /// Removes whatever the build has left.
    private func giveUpForRoom() -> Outcome {
        for name in (try? Files.names(in: folder)) ?? [] {
            guard name == extract.indexName || Drafts.origin(ofName: name) != nil else { continue }
            try? Files.remove("\(folder)/\(name)")
        }
        return .failed(noRoom, .noRoom)
    }

    /// The builder's lines of progress are such as "37%, 2 min left".
    private func progress(from line: String) -> String {
        let share = line.unicodeScalars.first?.isDigit == true ? " (\(line))" : ""
        return "Indexing the extract \(name)\(share). Its addresses come once that is done, so leave the box on."
    }

    /// The free bytes beyond those that are kept for the journal.
    private var spareRoom: Int {
        var disk = statvfs()
        guard statvfs(folder, &disk) == 0 else { return 0 }
        let blockSize = Int(disk.f_frsize)
        return Int(disk.f_bavail) * blockSize - min(Self.journalsRoom, Int(disk.f_blocks) * blockSize / 4)
    }

    /// The builder's latest message, without the program's name before it.
    private func lastLine(of output: File) -> String {
        let size = (try? output.status().size) ?? 0
        let tail = (try? output.bytes(in: max(size - 2048, 0)..<size)) ?? []
        let line = String(decoding: tail.split(separator: UInt8(ascii: "\n")).last ?? [], as: UTF8.self)
        return String(line.drop { $0 != ":" }.dropFirst()).trimmed
    }
}
