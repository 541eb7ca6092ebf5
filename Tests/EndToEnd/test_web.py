"""pinfix-web as an HTTP server: who gets in, what each address gives, and clients that misbehave."""

import http.client
import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from journals import AWKWARD_NAMES, awkward_tags, fix, line
from live import VADUZ, no_sky
from support import pinfix, wait_for
from web import PASSWORD, PINFIX_WEB, basic

READ = ["/", "/page.js", "/status.json", "/events", "/where.txt", "/track.json", "/tags.json", "/trips.json"]
DOWNLOADS = {
    "/trips.csv": ["trips", "--format", "csv"],
    "/fixes.csv": ["export", "csv"],
    "/fixes.gpx": ["export", "gpx"],
    "/map.html": ["map"],
}
BUTTONS = ["/start", "/stop", "/tag", "/silence", "/anchor"]


def drive(start, count, step=1):
    """A drive north at 14 m/s, with a slight zigzag so that no point is on the line between its neighbours."""
    return "".join(
        line(
            start + second, "position", lat=round(VADUZ[0] + second * 14 / 111_195, 7), lon=9.5225 + second % 2 * 2e-5,
            accuracy_m=4.5, speed_mps=14, course_deg=0,
        )
        for second in range(0, count * step, step)
    )  # fmt: skip


def is_dropped(client):
    with suppress(ConnectionResetError):
        while client.recv(65536):
            pass
    return True


@pytest.fixture
def service(serve, port):
    port.talk()
    service = serve()
    service.wait_for_state("done")
    return service


@pytest.mark.parametrize(
    ("saved", "status", "cause"),
    [(None, 66, "no such file"), (b"", 78, "no password"), (b" \nsecond\n", 78, "no password"), (b"\xe9", 78, "UTF-8")],
)
def test_it_never_runs_without_a_password(folder, saved, status, cause):
    command = [PINFIX_WEB, "--listen", "127.0.0.1:1", "--config", "/dev/null"]
    assert subprocess.run(command, capture_output=True).returncode == 64
    if saved is not None:
        (folder / "password").write_bytes(saved)
    result = subprocess.run([*command, "--password-file", folder / "password"], capture_output=True, text=True)
    assert result.returncode == status and cause in result.stderr


@pytest.mark.parametrize(
    "saved", [PASSWORD.encode(), f"\ufeff{PASSWORD} \r\nmore\r\n".encode(), f"{PASSWORD}\r\n".encode("utf-16")]
)
def test_the_password_is_the_first_line_however_it_was_saved(publish, saved):
    assert b"pinfix" in publish(saved_password=saved).get("/")


def test_nothing_is_told_or_done_without_the_password(publish, service):
    site = publish()
    before = service.events()
    for method, paths in [("GET", [*READ, *DOWNLOADS, "/nothing"]), ("POST", BUTTONS)]:
        for path in paths:
            response = site.request(method, path, password=None)
            assert response.status == 401 and response.headers["WWW-Authenticate"].startswith("Basic realm=")
            assert b"47.1" not in response.read()
    wrong = [basic(""), basic(PASSWORD[:-1]), basic(PASSWORD * 2), basic(name="root"), "Basic !!", "Bearer x"]
    for index, authorization in enumerate(wrong):
        site.get("/status.json", 401, headers={"Authorization": authorization}, source=f"127.0.0.{index + 2}")
    assert service.events() == before


def test_a_guesser_gets_few_answers_and_holds_up_nobody_else(publish):
    site = publish()
    open_page = http.client.HTTPConnection("127.0.0.1", site.port, source_address=("127.0.0.2", 0))

    def ask_again():
        open_page.request("GET", "/where.txt", headers={"Authorization": basic()})
        with open_page.getresponse() as response:
            response.read()
            return response.status

    def guess(number):
        return site.request("GET", "/", password=f"guess {number}", source="127.0.0.2").status

    assert ask_again() == 200
    with ThreadPoolExecutor(60) as pool:
        guesses = pool.map(guess, range(60))
        assert ask_again() == 200 and site.get("/")
        statuses = list(guesses)
    assert set(statuses) == {401, 429} and statuses.count(401) < 20
    assert site.get("/", source="127.0.0.2")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://127.0.0.1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_sites_page_and_any_get_change_nothing(publish, service, headers):
    site = publish()
    before = service.events()
    for path in BUTTONS:
        site.post(path, 403, headers, name="x", radius=30)
        site.get(path + "?name=x&radius=30", 405)
    assert service.events() == before
    site.post("/start", headers={"Origin": site.address})
    service.wait_for("fix", 2)


def test_no_path_leads_to_a_file(publish, folder):
    site = publish()
    for path in [folder / "password", "/password", "/../password", "/%2e%2e/pinfix.conf", "/fixes.log", "//"]:
        site.get(str(path), 404)
    assert site.request("PUT", "/").status == site.request("POST", "/fixes.csv").status == 405


def test_the_status_is_the_commands_and_outlasts_the_service(publish, service, serve):
    site = publish()
    assert site.json("/status.json").keys() == service.ask().keys()
    events = site.events()
    assert next(events)[1]["lat"] == pytest.approx(VADUZ[0])
    service.end()
    stopped = next(status for _, status in events if status["state"] == "not-running")
    assert stopped["lat"] == pytest.approx(VADUZ[0]) and site.json("/status.json")["state"] == "not-running"
    assert "not running" in site.post("/start", 503)
    again = serve()
    assert any(status["state"] == "done" for _, status in events)
    again.process.send_signal(signal.SIGSTOP)
    assert "does not answer" in next(data for name, data in events if name == "trouble")["message"]
    again.process.send_signal(signal.SIGCONT)
    assert any(name == "message" for name, _ in events)


def test_the_receiver_is_let_go_with_the_last_page_and_a_hung_page_stops_nothing(publish, service, port):
    site = publish()
    wait_for(lambda: not service.holds(port))
    events = site.events()
    next(events)
    assert service.holds(port)
    site.process.send_signal(signal.SIGSTOP)
    service.press()
    service.wait_for("fix", 2)
    site.process.send_signal(signal.SIGCONT)
    events.close()
    wait_for(lambda: not service.holds(port))


def test_the_buttons_do_what_the_commands_do(publish, service, port):
    site = publish()
    for name in AWKWARD_NAMES:
        site.post("/tag", name=name)
    assert [tag["name"] for tag in service.records("tag")] == AWKWARD_NAMES
    assert [tag["name"] for tag in site.json("/tags.json")["pins"]] == AWKWARD_NAMES
    site.post("/tag", 400, name="x" * 2000)
    port.talk(no_sky)
    site.post("/start")
    assert service.ask()["state"] == "searching"
    site.post("/stop")
    assert service.ask()["state"] != "searching"


def test_stop_never_ends_a_watch(publish, service):
    site = publish()
    for fields in [{}, {"radius": "wide"}, {"radius": "nan"}, {"radius": -3}, {"radius": 30, "bearing": 90}]:
        site.post("/anchor", 400, **fields)
    assert "30 m" in site.post("/anchor", radius=30, bearing=90, distance=20)
    status = service.wait_for_status(lambda status: status.get("watch") == "on")
    assert status["watch_distance_m"] == pytest.approx(20, abs=0.5) and status["watch_bearing_deg"] == 270
    assert "nothing was stopped" in site.post("/stop", 400)
    site.post("/silence")
    site.post("/anchor", action="resize", radius=45)
    wider = service.wait_for_status(lambda status: status.get("watch") == "on")
    assert (wider["region_radius_m"], wider["region_lon"]) == (45, status["region_lon"])
    assert "lifted" in site.post("/anchor", action="lift")
    assert "watch" not in service.ask()


@pytest.mark.parametrize("span", [{}, {"since": "2026-12-25T02:00", "until": "2026-12-25T04:00"}])
def test_each_download_is_what_its_command_writes(publish, folder, span):
    (folder / "fixes.log").write_text(fix(10) + drive(100, 900) + awkward_tags() + drive(10_000, 900))
    site = publish()
    (folder / "regions.conf").write_text("[region home]\nlat = 47.13927\nlon = 9.5225\nradius = 100\n")
    assert b"home" in site.get("/trips.csv")
    query = "?" + "&".join(f"{key}={value}" for key, value in span.items())
    flags = [f"--{key}={value}" for key, value in span.items()]
    (folder / "own.conf").write_text(f"output = {folder}/fixes.log\n")
    for path, command in DOWNLOADS.items():
        written = pinfix(*command, *flags, "--config", folder / "own.conf").stdout
        response = site.request("GET", path + query)
        body = response.read().decode()
        assert response.headers["Content-Disposition"] == f'attachment; filename="{path[1:]}"'
        # The command's map offers commands that name its own settings file.
        assert body == written.replace(f" --config {folder}/own.conf", "") and len(body.splitlines()) > 1
        assert "2026-13" in site.get(path + "?since=2026-13", 400).decode()


def test_a_new_box_has_an_empty_page_and_no_error(publish):
    site = publish()
    assert site.get("/where.txt") == b""
    assert site.json("/track.json?since=today")["tracks"] == site.json("/tags.json")["pins"] == []
    assert site.json("/trips.json")["trips"] == []


def test_a_long_days_track_is_thinned_and_keeps_its_ends(publish, folder):
    (folder / "fixes.log").write_text(drive(0, 20_000))
    (track,) = publish().json("/track.json?since=2026-12-25")["tracks"]
    assert 2 <= len(track) / 2 <= 3000
    assert (track[0] / 1e7, sum(track[::2]) / 1e7) == pytest.approx((VADUZ[0], VADUZ[0] + 19_999 * 14 / 111_195))


def test_clients_that_are_slow_or_flood_are_dropped_and_others_are_served(publish, service):
    site = publish()
    events = site.events()
    next(events)
    files = site.count("fd")
    with ExitStack() as stack:
        neighbour = stack.enter_context(site.connect(source="127.0.0.2"))
        slow = [stack.enter_context(site.connect()) for _ in range(400)]
        for client in slow:
            with suppress(OSError):
                client.sendall(b"GET / HTTP/1.1\r\nHost: box\r\nX-Slow: ")
        neighbour.sendall(f"GET /where.txt HTTP/1.0\r\nAuthorization: {basic()}\r\n\r\n".encode())
        assert b" 200 " in neighbour.recv(100)
        assert site.json("/status.json")["state"] == "done"
        assert all(map(is_dropped, slow))
    wait_for(lambda: site.count("fd") <= files)
    assert next(events)[0] == "message"


def test_a_request_past_the_limits_is_refused(publish, service):
    site = publish()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert site.request("POST", "/tag", None, form | {"Content-Length": str(10**12)}).status == 413
    assert site.request("POST", "/tag", json.dumps({"name": "x"}), {"Content-Type": "application/json"}).status == 415
    for arguments in [("POST", "/tag", iter([b"name="] + [b"x" * 4096] * 3), form), ("GET", "/" + "x" * 20_000)]:
        with suppress(ConnectionError, http.client.BadStatusLine):
            assert site.request(*arguments).status in (413, 414, 431)
    assert service.records("tag") == [] and site.get("/")


def test_downloads_that_nobody_reads_make_room_and_leave_nothing_behind(publish, folder):
    (folder / "fixes.log").write_text(drive(0, 20_000))
    site = publish()
    whole = site.get("/fixes.csv")
    with ExitStack() as stack:
        for _ in range(4):
            assert stack.enter_context(site.send_unread("/fixes.csv")).recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
        assert site.json("/status.json")
        site.get("/fixes.csv", 503, source="127.0.0.2")
        assert wait_for(lambda: (got := site.request("GET", "/fixes.csv")).status == 200 and got).read() == whole
    wait_for(lambda: site.count("task") == 1, "the threads to end")


def test_a_flood_of_readings_keeps_nobody_from_the_buttons_or_the_logbook(publish, serve, folder):
    (folder / "fixes.log").write_text(drive(0, 20_000))
    serve("--search-at-boot", "no").ask()
    site = publish()
    files = site.count("fd")
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(site.send_unread("/trips.json?since=2026-12-01"))
        assert site.request("POST", "/silence", source="127.0.0.2").status == 200
        assert b"trips" in site.get("/trips.json", source="127.0.0.2")
    wait_for(lambda: site.count("fd") <= files)


def test_from_systemds_socket_it_ends_when_idle(folder):
    (folder / "password").write_text(PASSWORD)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [PINFIX_WEB, "--password-file", folder / "password", "--config", "/dev/null"]
        process = subprocess.Popen(
            ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0', "sh", *command], stdin=listener, env=os.environ
        )
        connection = http.client.HTTPConnection(*listener.getsockname())
        connection.request("GET", "/", headers={"Authorization": basic()})
        assert connection.getresponse().status == 200
        connection.close()
        assert process.wait(120) == 0
