"""A pseudo-terminal that is fed at the pace of a real serial line."""

import contextlib
import fcntl
import os
import select
import struct
import termios
import time
import tty
from collections.abc import Callable, Sequence

# A UART interrupts when its FIFO holds this many bytes.
FIFO_LEVEL: int = 8
BITS_PER_BYTE: int = 10


class SerialLine:
    def __init__(self, baud: int) -> None:
        self.baud: int = baud
        ends: tuple[int, int] = os.openpty()
        self.controller: int = ends[0]
        self.device: int = ends[1]
        self.path: str = os.ttyname(self.device)
        tty.setraw(self.device)
        os.set_blocking(self.controller, False)
        fcntl.ioctl(self.controller, termios.TIOCPKT, struct.pack("i", 1))

    def close(self) -> None:
        os.close(self.controller)
        os.close(self.device)

    def write(self, data: bytes) -> None:
        """Like a receiver, it does not wait for a slow reader."""
        with contextlib.suppress(BlockingIOError):
            os.write(self.controller, data)

    def backlog(self) -> int:
        """The bytes that wait in the tty's buffer."""
        return int(struct.unpack("i", fcntl.ioctl(self.device, termios.FIONREAD, bytes(4)))[0])

    def wait_until_opened(self) -> None:
        """Returns when a reader has set the port up and discarded its old input, which packet mode reports."""
        while select.select([self.controller], [], [], 60)[0]:
            if os.read(self.controller, 4096)[0] & termios.TIOCPKT_FLUSHREAD:
                return
        raise SystemExit(f"Nothing opened {self.path}.")


def send(
    lines: Sequence[SerialLine],
    bursts: Sequence[bytes],
    rate: float | None = None,
    piece: int = FIFO_LEVEL,
    after_each_piece: Callable[[], object] = lambda: None,
) -> None:
    """Sends the same bytes to every line, `rate` bursts a second. With no rate, it ends with the last byte."""
    due: float = time.perf_counter()
    for burst in bursts:
        next_burst: float = due + (1 / rate if rate else 0)
        for start in range(0, len(burst), piece):
            data: bytes = burst[start : start + piece]
            due += len(data) * BITS_PER_BYTE / lines[0].baud
            sleep_until(due)
            for line in lines:
                line.write(data)
            after_each_piece()
        due = max(due, next_burst)
    sleep_until(due)


def sleep_until(moment: float) -> None:
    if (delay := moment - time.perf_counter()) > 0:
        time.sleep(delay)
