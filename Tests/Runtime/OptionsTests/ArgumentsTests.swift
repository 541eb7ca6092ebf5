import PinfixLinux
import Testing

@testable import PinfixOptions

private func parse(_ line: String) throws(Failure) -> Arguments {
    try Arguments(
        line.split(separator: " ").map(String.init),
        options: [Option("output", letter: "o", .named("FILE"), help: ""), Option("list", help: "")],
        settings: [Option("output", .named("FILE"), help: ""), Option("auto-pause", .yesOrNo, help: "")])
}

@Test(arguments: [
    ("-o a b", "output=a", "", "b"), ("-oa --list", "output=a list=yes", "", ""),
    ("b --output=-1", "output=-1", "", "b"),
    ("-33.86 -.5 -", "", "", "-33.86 -.5 -"), ("-- --list", "", "", "--list"),
    ("--auto-pause no", "", "auto-pause=no", ""),
    ("--auto-pause log", "", "auto-pause=yes", "log"), ("--auto-pause=off", "", "auto-pause=off", ""),
])
func argumentsAreSorted(line: String, options: String, settings: String, operands: String) throws {
    let parsed = try parse(line)
    func joined(_ given: [Arguments.Given]) -> String { given.map { "\($0.name)=\($0.value)" }.joined(separator: " ") }
    #expect([joined(parsed.options), joined(parsed.settings)] == [options, settings])
    #expect(parsed.operands.joined(separator: " ") == operands)
}

@Test(arguments: [
    ("--lis", "There is no option '--lis'. Did you mean '--list'?"), ("--list=1", "--list takes no value."),
    ("-o", "-o needs a value."), ("-x", "There is no option '-x'."),
])
func mistakesAreUsageErrors(line: String, message: String) {
    do throws(Failure) {
        _ = try parse(line)
        Issue.record("The line was accepted.")
    } catch {
        #expect(error.status == .usage && error.message == message)
    }
}

@Test func helpIsLaidOutInColumns() {
    let command = Command(
        "go", summary: "Set out", usage: ["PLACE"], details: "For example:\n  tool go home",
        options: [Option("by", .oneOf(["foot", "bike"]), help: "How to travel.")]
    ) { _ throws(Failure) in .done }
    let expected = """
        Usage: tool go [OPTIONS] PLACE

        Set out.

        For example:
          tool go home

        Options:
          --by foot|bike  How to travel.
          -h, --help      Show this help.
        """
    #expect(Program("tool", summary: "", commands: [command]).help(for: command) == expected)
}
