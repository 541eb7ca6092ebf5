import Geo
import PinfixLinux
import PinfixLocation
import PinfixSettings
import PinfixSimulator

@testable import PinfixBoards

func fuzzSettings(_ trial: Trial) throws {
    let file = SettingsFile(trial.bytes, path: "conf")
    require(file.problems.count <= 22, "complaints are bounded", file.problems)
    for problem in file.problems {
        requireOneLine(problem)
        require(problem.hasPrefix("conf, line "), "a complaint names its line", problem)
    }
    let board = readBoard(trial.bytes)
    if case .failure(let failure) = board { requireOneLine(failure.message) }
    if let resaved = trial.resaved() {
        let other = SettingsFile(resaved, path: "conf")
        requireEqual(file.settings, other.settings, "encoding and line ends change no setting")
        requireEqual(file.problems, other.problems, "encoding and line ends change no complaint")
        requireEqual(board, readBoard(resaved), "encoding and line ends change no board")
    }
    try requireUsable(file.settings, board: try? board.get())
}

private func readBoard(_ bytes: [UInt8]) -> Result<Board, Failure> {
    do throws(Failure) { return .success(try Board(path: "test.board", bytes: bytes)) } catch { return .failure(error) }
}

private func requireUsable(_ settings: Settings, board: Board?) throws {
    let names = settings.locator.regions.map(\.name)
    requireEqual(Set(names).count, names.count, "regions have names of their own")
    require(settings.locator.regions.allSatisfy { $0.radius > Metres(0) }, "a region has a size", settings)
    require(settings.locator.timeout > .zero && settings.locator.interval > .zero, "waits take time", settings)
    require(settings.hooks.commands.allSatisfy { !$0.isEmpty }, "a hook has a program", settings)
    let paths = [settings.output, settings.socket, settings.board] + settings.indexPaths
    require(paths.allSatisfy { !$0.isEmpty && !$0.utf8.contains(0) }, "a path can be opened as it stands", paths)

    let wiring = Wiring(settings.panel, defaults: board?.panel)
    for conflict in wiring.conflicts { requireOneLine(conflict) }
    requireEqual(Set(wiring.connections.map(\.line)).count, wiring.connections.count, "no line is claimed twice")
    for line in [settings.panel.led, settings.panel.button, board?.panel.led].compactMap({ $0 }) {
        requireEqual(try LineSpec(line.text, forLED: true), line, "a line reads back as it is shown")
    }
    guard settings.locator != Settings().locator else { return }
    for record in replay(shortDrive, isLenient: false, settings: settings.locator).suffix(2) {
        try requireRoundTrip(record)
    }
}

private let shortDrive: String = {
    var setup = SimulatedReceiver.Setup(route: Scenario.drive.route())
    setup.isWarm = true
    var receiver = SimulatedReceiver(setup)
    return try! Scratch.file("drive", holding: (0..<6).flatMap { _ in receiver.nextEpoch() })
}()
