"""What the live page costs: how soon a change reaches it, its size, its memory, and what it takes from the service."""

import base64
import http.client
import json
import signal
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import van_year
from live import bursts
from playwright.sync_api import Browser, Page, Response, sync_playwright
from programs import Service, free_port, memory
from serial_line import send
from workbench import Command, Workbench, wait_for

PASSWORD: str = "for the benchmark"
AUTHORIZATION: dict[str, str] = {"Authorization": "Basic " + base64.b64encode(f"pinfix:{PASSWORD}".encode()).decode()}
PAGES: int = 20
CHANGES: int = 20
# Notes the time by the system's clock whenever the page's headline changes.
NOTE_CHANGES: str = """() => {
  window.changes = [];
  new MutationObserver(() => changes.push(Date.now())).observe(byId("headline"), { childList: true });
}"""


class Site:
    def __init__(self, bench: Workbench, service: Service, journal: Path) -> None:
        folder: Path = service.journal.parent
        (folder / "password").write_text(PASSWORD)
        self.port: int = free_port()
        command: Command = [bench.pinfix.with_name("pinfix-web"), "--listen", f"127.0.0.1:{self.port}"]
        command += ["--password-file", folder / "password", "--config", folder / "pinfix.conf"]
        command += ["--socket", folder / "control", "--output", journal, "--index", bench.map[0]]
        self.process: subprocess.Popen[bytes] = subprocess.Popen(command)
        wait_for(self.listens, "pinfix-web")

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def get(self, path: str) -> http.client.HTTPResponse:
        connection: http.client.HTTPConnection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path, headers=AUTHORIZATION | {"Connection": "close"})
        return connection.getresponse()

    def open(self, browser: Browser, responses: list[Response]) -> Page:
        """Each page has a browser's profile of its own, as on a phone of its own."""
        page: Page = browser.new_page(
            viewport={"width": 390, "height": 750}, http_credentials={"username": "pinfix", "password": PASSWORD}
        )
        page.on("response", responses.append)
        page.goto(f"http://127.0.0.1:{self.port}/")
        page.wait_for_function("() => page.logbook.recentText !== null")
        return page


@contextmanager
def running(bench: Workbench, *flags: str, journal: Path | None = None) -> Iterator[tuple[Service, Site]]:
    with Service(bench, "--warm-up", "0", *flags, baud=115_200) as service:
        service.line.wait_until_opened()
        site: Site = Site(bench, service, journal or service.journal)
        try:
            yield service, site
        finally:
            site.process.terminate()
            site.process.wait()


def first_view(site: Site, browser: Browser) -> tuple[Page, int]:
    """The page, and the bytes of all that it has loaded, headers included, with one status of its stream."""
    responses: list[Response] = []
    page: Page = site.open(browser, responses)
    page.wait_for_timeout(2000)
    sizes = [response.request.sizes() for response in responses if "/events" not in response.url]
    with site.get("/events?words") as events:
        status: int = len(events.readline())
    return page, status + sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)


def measure_change(bench: Workbench, browser: Browser) -> None:
    """From the signal that stands for the button to the new headline in Chromium."""
    with running(bench) as (service, site):
        page: Page = site.open(browser, [])
        page.evaluate(NOTE_CHANGES)
        delays: list[float] = []
        for count in range(1, CHANGES + 1):
            pressed: float = 1000 * time.time()
            service.process.send_signal(signal.SIGUSR1)
            page.wait_for_function(f"() => changes.length === {count}")
            delays.append(page.evaluate("changes.at(-1)") - pressed)
            # The presses fall at all points of the service's one-second cycle.
            page.wait_for_timeout(130)
        page.close()
    figure: str = f"{statistics.median(delays):.0f}, worst {max(delays):.0f} ms"
    bench.report("page: a press to the new state in Chromium", figure, "<= 250 ms", max(delays) <= 250)


def measure_many(bench: Workbench, browser: Browser) -> None:
    """A drive at 10 Hz, which all the pages follow."""
    epochs: list[bytes] = bursts(bench, "drive", 60, 10)
    with running(bench, "--mode", "track", "--distance-filter", "0") as (service, site):
        feeder: threading.Thread = threading.Thread(target=send, args=([service.line], epochs, 10, 64))
        feeder.start()
        service.wait_for("position", 20)
        page, size = first_view(site, browser)
        pages: list[Page] = [page] + [site.open(browser, []) for _ in range(PAGES - 1)]
        most: float = 0
        while True:
            most = max(most, memory(site.process.pid).anonymous)
            if not feeder.is_alive():
                break
            page.wait_for_timeout(250)
        live: int = sum(page.locator("#lost").is_hidden() for page in pages)
        times: list[str] = [str(record["time"]) for record in service.records("position")]
        for page in pages:
            page.close()
    # The first epochs of a track are held back to see whether the receiver keeps pace, and are no loss of the page's.
    seconds: list[float] = [60 * int(moment[14:16]) + float(moment[17:-1]) for moment in times]
    lost: int = round(10 * ((seconds[-1] - seconds[0]) % 3600)) + 1 - len(times)
    bench.report("page: the first view, on a drive", f"{size / 1e3:.0f} KB", "< 300 KB", size < 300_000)
    bench.report(f"page: anonymous memory, {live} open", f"{most:.2f} MB", "< 3 MB", most < 3 and live == PAGES)
    bench.report(f"page: epochs lost of {len(times) + lost} at 10 Hz", str(lost), "none", lost == 0)


def measure_downloads(bench: Workbench) -> None:
    """The van's year, while a stream of statuses goes on."""
    with running(bench, journal=van_year.journal(bench.cache)) as (_, site), site.get("/events") as events:
        moments: list[float] = []
        threading.Thread(target=note_statuses, args=(events, moments), daemon=True).start()
        for path in ("/trips.csv", "/fixes.csv", "/fixes.gpx", "/map.html"):
            started: float = time.perf_counter()
            size: int = 0
            most: float = 0
            with site.get(path) as response:
                while chunk := response.read(1 << 20):
                    size += len(chunk)
                    most = max(most, memory(site.process.pid).anonymous)
            figure: str = f"{time.perf_counter() - started:.1f} s, {most:.1f} MB"
            bench.note(f"page: {path} of a year ({size / 1e6:.1f} MB): time, memory", figure)
        gap: float = max(later - earlier for earlier, later in zip(moments, moments[1:], strict=False))
        site.process.terminate()
    bench.report("page: longest gap between statuses meanwhile", f"{gap:.2f} s", "<= 1.25 s", gap <= 1.25)


def note_statuses(events: http.client.HTTPResponse, moments: list[float]) -> None:
    try:
        for line in events:
            if line.startswith(b"data:") and "state" in json.loads(line[len("data:") :]):
                moments.append(time.perf_counter())
    except (http.client.IncompleteRead, AttributeError):  # The stream ends with the server.
        return


def measure_page(bench: Workbench) -> None:
    with sync_playwright() as playwright:
        browser: Browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        measure_change(bench, browser)
        measure_many(bench, browser)
    measure_downloads(bench)
