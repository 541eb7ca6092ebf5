"""pinfix(1), pinfix.conf(5) and the help texts. test_manual.py runs the examples that the help texts show."""

import functools
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import PINFIX, pinfix


def run(*words):
    """Runs pinfix or one of its companions, and returns what it prints."""
    program = Path(PINFIX).with_name(words[0])
    return subprocess.run([program, *words[1:]], capture_output=True, text=True, check=True).stdout


def commands(*call):
    """Each visible command, as it is typed."""
    names = re.findall(r"^  ([a-z-]+)  ", run(*call, "--help").partition("\nCommands:")[2], re.MULTILINE)
    return [command for name in names for command in commands(*call, name)] or [" ".join(call)]


COMMANDS = [*commands("pinfix"), "pinfix-web"]


@functools.cache
def shown(document, width=1000):
    """A man page as man shows it. By default the page is so wide that no paragraph is broken."""
    roff = pinfix("generate", document).stdout
    environment = {**os.environ, "MANWIDTH": str(width), "LC_ALL": "C.UTF-8"}
    man = ["man", "--warnings", "-l", "-"]
    result = subprocess.run(man, input=roff, capture_output=True, text=True, check=True, env=environment)
    assert result.stderr == ""
    return result.stdout


def shown_settings():
    """The text that pinfix.conf(5) has for each key."""
    section = shown("conf-man").partition("\nSETTINGS\n")[2].partition("\nREGIONS\n")[0]
    return dict(re.findall(r"^ +([a-z-]+) = (.*(?:\n.+)*)", section, re.MULTILINE))


def flags(text):
    return re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.MULTILINE)


@pytest.mark.parametrize("document", ["man", "conf-man"])
def test_man_shows_the_page_without_a_warning(document):
    assert "\nSEE ALSO\n" in shown(document, width=80)


def test_the_commands_are_found():
    assert {"pinfix run", "pinfix silence", "pinfix index build", "pinfix index info"} < set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_and_the_man_page_show_an_example_and_every_option(command):
    text = run(*command.split(), "--help")
    section = re.search(rf"^   {command}\n((?: {{4,}}.*\n|\n)+)", shown("man"), re.MULTILINE)[1]
    examples = re.findall(rf"^  ((?:sudo )?{command}(?: .*)?)$", text.partition("\nOptions:")[0], re.MULTILINE)
    assert examples
    for example in examples:
        assert f" {example}\n" in section
        words = shlex.split(re.split(" [<>|] ", example.removeprefix("sudo "))[0])
        # With --help the flags are checked, and nothing is run.
        assert run(*words, "--help") == text
    assert set(flags(text)) - set(re.findall(r"--[a-z-]+", section)) == {"--help"}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_leads_with_a_few_options_and_repeats_none(command):
    first, _, rest = run(*command.split(), "--help").partition("\nOptions:")[2].partition("\nMore options:")
    assert 0 < len(flags(first)) <= 7
    assert len(set(flags(first + rest))) == len(flags(first + rest))


def test_every_setting_is_in_the_man_page_and_in_the_help_of_run():
    keys = re.findall(r"^#([a-z-]+) =", pinfix("generate", "conf").stdout.partition("#[region")[0], re.MULTILINE)
    assert len(keys) > 30
    assert set(keys) <= set(shown_settings())
    assert {f"--{key}" for key in keys} <= set(flags(pinfix("run", "--help").stdout))


def test_the_shown_defaults_are_those_of_the_commented_file():
    """SettingsTests sees that the values in that file read back as the defaults."""
    commented = dict(
        re.findall(r"^#([a-z-]+) = ?(.*)", pinfix("generate", "conf").stdout.partition("#[region")[0], re.MULTILINE)
    )
    defaults = {key: re.findall(r"Default: (\S+)\.(?: |$)", shown_settings()[key]) for key in commented}
    assert defaults == {key: [value] if value else [] for key, value in commented.items()}
    assert defaults["timeout"] == ["60"]


def test_each_shown_range_is_the_one_that_is_accepted():
    settings = shown_settings()
    numeric = [key for key, text in settings.items() if re.match("METRES|SECONDS|DEGREES|SIZE|COUNT", text)]
    assert len(numeric) > 15
    decode = ("decode", "-", "--config", "/dev/null")
    log = pinfix("simulate", "static", "--warm", "--duration", "3").stdout
    for key in numeric:
        low, high = re.search(r"It takes .* from (\S+) to (\S+)\.$", settings[key]).groups()
        pinfix(*decode, f"--{key}={low}", f"--{key}={high}", stdin=log)
        for outside in float(low) - 1, float(high) + 1:
            assert f"--{key} takes" in pinfix(*decode, f"--{key}={outside:.0f}", stdin=log, status=64).stderr


def test_the_examples_in_the_settings_page_are_a_valid_file(tmp_path):
    blocks = re.findall(r"^\.EX\n(.*?)^\.EE", pinfix("generate", "conf-man").stdout, re.MULTILINE | re.DOTALL)
    *valid, message = [block.replace("\\-", "-").replace("\\(aq", "'") for block in blocks]
    (tmp_path / "pinfix.conf").write_text("".join(valid))
    listed = pinfix("region", "list", "--config", "pinfix.conf", "--journal", "j", "--socket", "none", cwd=tmp_path)
    assert "home" in listed.stdout and "line" not in listed.stderr
    (tmp_path / "pinfix.conf").write_text("\n\ntimout = 9\n")
    assert pinfix("decode", "-", "--config", "pinfix.conf", cwd=tmp_path, status=78).stderr == f"pinfix: {message}"
