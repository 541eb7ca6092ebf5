"""Finds the pinfix command lines in the README, the manual and the help texts."""

import re
import shlex
from dataclasses import dataclass

from support import ROOT, pinfix

# A line that runs pinfix, by itself or after another program.
CALLS_PINFIX = re.compile(r"(^|[|&] +)(sudo +)?pinfix +[a-z-]")
SEPARATORS = {"|", "&&", "&", ";"}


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


def examples_in_page(text):
    code_block = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
    for language, block in code_block.findall(text):
        for line in map(str.strip, block.replace("\\\n", " ").splitlines()):
            # In a block that is not a script, only a line with a prompt is a command. The others are its output.
            if language == "sh" or line.startswith("$ "):
                yield Example(line.removeprefix("$ "), is_inline=False)
    for span in re.findall(r"`([^`]+)`", code_block.sub("", text)):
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
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    found = [example for page in pages for example in examples_in_page(page.read_text())]
    found += examples_in_help()
    return list(dict.fromkeys(example for example in found if CALLS_PINFIX.search(example.line)))
