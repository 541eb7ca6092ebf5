"""Finds the command lines and the examples in the README, the manual and the help texts, and runs a line."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass

from support import ROOT, pinfix

# A line that runs pinfix, by itself or after another program.
CALLS_PINFIX = re.compile(r"(^|[|&] +)(sudo +)?pinfix +[a-z-]")
SEPARATORS = {"|", "&&", "&", ";"}
CODE_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
GUIDES = [ROOT / "README.md", ROOT / "docs/first-fix.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# The lines of the guides that run one of these need an installed pinfix, so they run on the emulated board.
BOARD_PROGRAMS = {"install", "journalctl", "pinfix-index", "systemctl", "tail"}


@dataclass(frozen=True)
class Example:
    line: str
    # It stands within a sentence, where it may name a command or a flag without giving all its arguments.
    is_inline: bool

    def __str__(self):
        return self.line

    @property
    def words(self):
        """The words and the shell's operators, without `sudo` and without a comment."""
        lexer = shlex.shlex(self.line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return [word for word in lexer if word != "sudo"]

    @property
    def commands(self):
        """The words of each command in the line, without redirections."""
        commands = [[]]
        words = iter(self.words)
        for word in words:
            if word in SEPARATORS:
                commands.append([])
            elif word in ("<", ">", ">>"):
                next(words)
            else:
                commands[-1].append(word)
        return [command for command in commands if command]

    @property
    def calls(self):
        """The arguments of each call of pinfix."""
        return [command[1:] for command in self.commands if command[0] == "pinfix"]


def blocks(page, language):
    return [block for found, block in CODE_BLOCK.findall((ROOT / page).read_text()) if found == language]


def examples_in_page(text):
    for language, block in CODE_BLOCK.findall(text):
        for line in map(str.strip, block.replace("\\\n", " ").splitlines()):
            # In a block that is not a script, only a line with a prompt is a command. The others are its output.
            if language == "sh" or line.startswith("$ "):
                yield Example(line.removeprefix("$ "), is_inline=False)
    for span in re.findall(r"`([^`]+)`", CODE_BLOCK.sub("", text)):
        yield Example(" ".join(span.replace("\\|", "|").split()), is_inline=True)


def examples_in_help(*command):
    """The indented examples in a command's help, and in the help of each command that it lists."""
    text = pinfix(*command, "--help").stdout
    description = text.partition("\n\n")[2].partition("\nOptions:")[0]
    for line in description.splitlines():
        if line.startswith(" "):
            yield Example(line.strip(), is_inline=False)
    for name in re.findall(r"^  ([a-z-]+)  ", text.partition("\nCommands:")[2], re.MULTILINE):
        yield from examples_in_help(*command, name)


def examples():
    found = [example for page in PAGES for example in examples_in_page(page.read_text())]
    found += examples_in_help()
    return list(dict.fromkeys(example for example in found if CALLS_PINFIX.search(example.line)))


def other_steps():
    """The guides' command lines that do not call pinfix. In a sentence, only sudo and journalctl show a command."""
    found = [example for page in GUIDES for example in examples_in_page(page.read_text())]
    steps = [step for step in found if not step.is_inline or step.line.startswith(("sudo ", "journalctl "))]
    return list({step.line: step for step in steps if not CALLS_PINFIX.search(step.line)}.values())


@contextlib.contextmanager
def running(line, folder, output=subprocess.DEVNULL):
    """Runs a line in a process group of its own, and ends the whole group afterwards. It finds pinfix in `bin`."""
    environment = {**os.environ, "PATH": f"{folder}/bin:{os.environ['PATH']}"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    command = ["bash", "-o", "pipefail", "-c", line]
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
