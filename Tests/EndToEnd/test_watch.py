"""pinfix status on a real terminal, and in a pipe."""

import fcntl
import json
import os
import signal
import subprocess
import termios
from contextlib import suppress

import pytest
from live import burst
from support import PINFIX, pinfix, sentence, wait_for

SKY = sentence("GPGSV,1,1,04,05,60,045,44,12,30,135,38,23,45,250,27,31,10,320,")
LEAVE = b"\x1b[?25h\x1b[?1049l"


class Terminal:
    """Runs pinfix status in the foreground of a pty of its own."""

    def __init__(self, service, *flags, **environment):
        self.controller, self.device = os.openpty()
        os.set_blocking(self.controller, False)
        termios.tcsetwinsize(self.controller, (24, 80))
        self.modes = termios.tcgetattr(self.device)
        self.output = b""
        self.process = subprocess.Popen(
            [PINFIX, "status", "--config", "/dev/null", "--socket", service.socket, *flags],
            env={"TERM": "xterm", "LANG": "C.UTF-8"} | environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.device),
        )

    def read(self):
        with suppress(BlockingIOError):
            self.output += os.read(self.controller, 65536)
        return self.output

    def expect(self, text, count=1):
        wait_for(lambda: self.read().count(text) >= count, repr(text))

    def is_restored(self):
        return termios.tcgetattr(self.device) == self.modes


@pytest.fixture
def service(port, serve):
    port.talk(lambda second: burst(second) + SKY)
    service = serve()
    service.wait_for_state("done")
    return service


@pytest.fixture
def show(service):
    terminals = []
    yield lambda *flags, **environment: terminals.append(Terminal(service, *flags, **environment)) or terminals[-1]
    for terminal in terminals:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.controller)
        os.close(terminal.device)


@pytest.mark.parametrize(("ending", "status"), [(b"\x03", 0), (b"q", 0), ("terminate", 0), ("service", 69)])
def test_every_ending_restores_the_terminal(service, show, ending, status):
    terminal = show("--watch")
    terminal.expect(b"G05")
    assert b"47.139270" in terminal.output and b"Vaduz" in terminal.output and not terminal.is_restored()
    if ending == "service":
        service.end()
    elif ending == "terminate":
        terminal.process.terminate()
    else:
        os.write(terminal.controller, ending)
    terminal.expect(LEAVE)
    assert terminal.process.wait(60) == status and terminal.is_restored()
    if status:
        wait_for(lambda: b"hung up" in terminal.read().split(LEAVE)[1], "the reason, after the view has gone")


def test_only_a_resize_wipes_the_screen(port, show):
    terminal = show("--watch")
    terminal.expect(b"G05")
    port.talk(lambda second: burst(second) + sentence("GPGSV,1,1,01,17,60,045,44"))
    terminal.expect(b"G17")
    assert terminal.output.count(b"\x1b[2J") == 1
    termios.tcsetwinsize(terminal.controller, (5, 30))
    terminal.expect(b"\x1b[2J", 2)
    wait_for(lambda: b"G17" in terminal.read().split(b"\x1b[2J")[2], "the smaller picture")
    assert b"\x1b[6;" not in terminal.output.split(b"\x1b[2J")[2]


def test_suspending_hands_the_terminal_back(show):
    terminal = show("--watch")
    terminal.expect(b"G05")
    os.write(terminal.controller, b"\x1a")
    assert os.WIFSTOPPED(os.waitpid(terminal.process.pid, os.WUNTRACED)[1]) and terminal.is_restored()
    terminal.process.send_signal(signal.SIGCONT)
    terminal.expect(b"\x1b[2J", 2)


def test_a_plain_terminal_gets_neither_colour_nor_unicode(show):
    terminal = show("--watch", NO_COLOR="1", LANG="C")
    terminal.expect(b"####")
    assert terminal.output.isascii() and b"\x1b[0m" not in terminal.output


@pytest.mark.parametrize(("flags", "environment"), [(["--format", "json"], {}), ([], {"TERM": "dumb"})])
def test_records_stream_where_there_is_no_view(show, flags, environment):
    terminal = show("--watch", *flags, **environment)
    terminal.expect(b"sats_heard", 2)
    assert b"\x1b" not in terminal.output


def test_a_pipe_streams_the_satellites(service):
    with subprocess.Popen([PINFIX, "status", "--watch", *service.common], stdout=subprocess.PIPE) as process:
        satellites = wait_for(lambda: json.loads(process.stdout.readline())["satellites"], "satellites")
        process.terminate()
    assert [satellite.get("strength_dbhz") for satellite in satellites] == [44, 38, 27, None]


def test_status_is_lines_for_people_and_a_record_for_pipes(service, show):
    terminal = show(NO_COLOR="1")
    terminal.expect(b"Journal")
    assert terminal.output.startswith(b"State     done\r\nPosition  47.139270, 9.522500")
    piped = pinfix("status", "--config", "/dev/null", "--socket", service.socket).stdout
    assert " status state=done " in piped and piped.count("\n") == 1
