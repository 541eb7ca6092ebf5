"""Prints the time from power to an open port, at the first boot and the next two. Run it with scripts/test-image."""

import time

from guest import wait_for
from pi import NO_WATCHDOG, Pi

# The driver turns on the mini-UART's interrupts when the port is opened.
MINI_UART_INTERRUPTS = 0x3F215044
RECEIVE = 1


def seconds_to_open_port(pi):
    pi.power_on(NO_WATCHDOG)
    started = time.monotonic()
    try:
        wait_for(lambda: pi.card.data_partition()[0] == 0x83, "the data partition", pause=0.1)
        wait_for(lambda: pi.register(f"readl {MINI_UART_INTERRUPTS}") & RECEIVE, "an open port", pause=0.1)
        return time.monotonic() - started
    finally:
        pi.pull_the_plug()


if __name__ == "__main__":
    board = Pi("time")
    board.card.add_settings("baud = 115200")
    for boot in "first", "second", "third":
        print(f"{boot} boot: {seconds_to_open_port(board):.1f} s from power to an open port (emulated)", flush=True)
