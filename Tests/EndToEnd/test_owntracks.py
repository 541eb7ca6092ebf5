"""The shipped hook, with a real broker and an HTTP server on loopback."""

import base64
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hooking import EVERY_EPOCH, FAR_WATCH, NAMES, cut_power, hurry, lines, replay, script, wait_for_places
from live import VADUZ, burst
from support import ROOT, free_port, sentence, wait_for

OWNTRACKS = ROOT / "packaging/hooks/owntracks"


class Broker:
    """A mosquitto on a free loopback port, which wants a password, and the shipped options filled in for it."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None
        self.port = free_port()
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "passwords", "van", "two words"], check=True)
        settings = [f"listener {self.port} 127.0.0.1", f"password_file {folder}/passwords", "user root", "log_type all"]
        settings += ["persistence true", f"persistence_location {folder}/", "max_queued_messages 0"]
        (folder / "broker.conf").write_text("\n".join(settings) + "\n")
        self.write_options("two words")
        self.hook = f"{OWNTRACKS} -c {folder}"

    def write_options(self, password):
        options = (OWNTRACKS.parent / "mosquitto_pub").read_text()
        changes = {"homeassistant.local": "127.0.0.1", "1883": str(self.port), "#-u USER": "-u van"}
        for old, new in {**changes, "#-P PASSWORD": f"-P {password}"}.items():
            assert old in options
            options = options.replace(old, new)
        for program in ("mosquitto_pub", "mosquitto_sub"):
            (self.folder / program).write_text(options)

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with (self.folder / "broker.log").open("w") as log:
            self.process = subprocess.Popen([program, "-c", self.folder / "broker.conf"], stderr=log)
        self.wait_for(" running")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def listen(self, *flags):
        """A subscriber for which the broker keeps all messages, even across a restart. It writes to `heard`."""
        command = ["mosquitto_sub", "-t", "owntracks/#", "-q", "1", "-c", "-i", "home", *flags]
        with (self.folder / "heard").open("w") as heard:
            return subprocess.Popen(command, env={**os.environ, "XDG_CONFIG_HOME": str(self.folder)}, stdout=heard)

    def wait_for(self, words):
        wait_for(lambda: words in (self.folder / "broker.log").read_text(), f"the broker to log '{words}'")

    def subscribe(self, count=1):
        """Returns a function that waits for the messages, as (topic, payload)."""
        command = ["mosquitto_sub", "-t", "owntracks/#", "-v", "-C", str(count), "-W", "90"]
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder)}
        subscriber = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self.wait_for("SUBACK")

        def messages():
            parts = [line.split(" ", 1) for line in subscriber.communicate()[0].splitlines()]
            return [(topic, json.loads(payload)) for topic, payload in parts]

        return messages


@pytest.fixture
def broker(folder):
    broker = Broker(folder)
    yield broker
    if broker.process:
        broker.stop()


class Server(HTTPServer):
    """An HTTP server on loopback, which refuses connections until it is started."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.requests.append((self.path, self.headers, message))
            self.send_response(self.server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), self.Handler, bind_and_activate=False)
        self.server_bind()
        self.requests = []
        self.status = 200
        self.thread = threading.Thread(target=self.serve_forever, args=[0.02])
        self.options = folder / "curlrc"
        options = (OWNTRACKS.parent / "curlrc").read_text().replace("#user", "user") + 'noproxy = "*"\n'
        assert "https://recorder.example" in options
        self.options.write_text(options.replace("https://recorder.example", f"http://127.0.0.1:{self.server_port}"))
        self.hook = f"{OWNTRACKS} -H -c {folder}"

    def start(self):
        self.server_activate()
        self.thread.start()


@pytest.fixture
def server(folder):
    with Server(folder) as server:
        yield server
        if server.thread.is_alive():
            server.shutdown()


def run_hook(command, **keys):
    """Runs the hook once, as pinfix would, and returns its exit status."""
    record = {"time": "2026-12-25T12:00:00Z", "event": "position", "lat": 47.5, "lon": 9.5, **keys}
    environment = {**os.environ, "PINFIX_EVENT": record["event"]}
    return subprocess.run(command.split(), input=json.dumps(record), text=True, env=environment).returncode


def test_the_fix_arrives_at_a_subscriber(broker, serve, port, folder):
    broker.start()
    messages = broker.subscribe(2)
    regions = [f"[region {name}]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 50\n" for name in NAMES[:3]]
    (folder / "pinfix.conf").write_text("".join(regions))
    port.talk(lambda second: burst(second, hdop=0.05))
    service = serve("--on-event", f"{broker.hook} owntracks/anna/van", "--hook-events", "searching, fix")
    fix = service.wait_for("fix")
    service.press()
    topic, location = messages()[0]
    assert topic == "owntracks/anna/van"
    assert sorted(location.pop("inregions")) == sorted(NAMES[:3])
    assert location == {
        "_type": "location",
        "lat": fix["lat"],
        "lon": fix["lon"],
        "tst": int(datetime.fromisoformat(fix["time"]).timestamp()),
        "tid": "an",
        "acc": 1,
        "alt": 459,
        "vel": 0,
        "addr": fix["address"],
    }


def test_a_fix_waits_for_a_late_broker_and_is_kept_for_a_late_subscriber(broker, serve, port):
    port.talk()
    service = serve("--on-event", broker.hook, "--hook-timeout", "120")
    wait_for(lambda: "refused" in service.errors.read_text(), "the first try")
    broker.start()
    broker.wait_for("PUBACK")
    ((topic, location),) = broker.subscribe()()
    assert (topic, location["lat"]) == (f"owntracks/pinfix/{socket.gethostname()}", VADUZ[0])


@pytest.mark.parametrize(("flags", "accuracy"), [("", None), ("-a 25", 25)])
def test_motion_is_in_kilometres_an_hour_and_no_accuracy_is_invented(broker, flags, accuracy):
    broker.start()
    log = sentence("GPRMC,120000.50,A,4708.3562,N,00931.3500,E,10.0,359.7,010626,,,A")
    replay("once", "--on-event", f"{broker.hook} {flags}", log=log, env={**os.environ, "TZ": "Europe/Vaduz"})
    ((_, location),) = broker.subscribe()()
    assert [location.get(key) for key in ("vel", "cog", "tst", "acc")] == [19, 0, 1780315200, accuracy]


def test_a_wrong_password_or_a_missing_file_is_explained(broker, folder):
    broker.start()
    broker.write_options("wrong")
    assert run_hook(broker.hook) == 75
    flags = ["--on-event", broker.hook, "--hook-timeout", "2"]
    assert "not authorised" in replay("once", *flags).stderr
    (folder / "mosquitto_pub").unlink()
    assert f"Cannot read {folder}/mosquitto_pub" in replay("once", *flags).stderr


def test_a_post_over_https_names_the_device_for_each_kind_of_server(server, folder):
    key, certificate = folder / "key.pem", folder / "server.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=home"
    request += f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {certificate}"
    subprocess.run(request.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.start()
    options = server.options.read_text().replace("http://", "https://")
    server.options.write_text(options)
    hook = f"{server.hook} owntracks/anna/van"
    assert run_hook(hook) == 75, "the certificate is not trusted yet"
    server.options.write_text(f'{options}cacert = "{certificate}"\n')
    assert run_hook(hook, event="exit", watch=True, speed_mps=10) == 0
    assert run_hook(hook, event="alarm", region="anchor") == 0
    (path, headers, location), (_, _, alarm) = server.requests
    assert [path, headers["X-Limit-U"], headers["X-Limit-D"]] == ["/pub", "anna", "van"]
    assert headers["Authorization"] == "Basic " + base64.b64encode(b"USER:PASSWORD").decode()
    assert [location[key] for key in ("_type", "topic", "vel", "t")] == ["location", "owntracks/anna/van", 36, "!"]
    assert [alarm.get(key) for key in ("_type", "event", "region", "lat")] == ["alarm", "alarm", "anchor", None]


def test_only_a_record_that_can_never_be_sent_is_given_up(server):
    assert run_hook(server.hook) == 75
    assert run_hook(server.hook, time="12:00:00Z") == 65
    server.start()
    for answer, status in {204: 0, 400: 65, 422: 65, 302: 75, 401: 75, 404: 75, 429: 75, 500: 75, 503: 75}.items():
        server.status = answer
        assert run_hook(server.hook) == status, answer


def test_a_server_that_never_answers_is_tried_later(server, broker):
    server.server_activate()
    with socket.create_server(("127.0.0.1", broker.port)):
        assert [run_hook(f"{hook} -t 0.2") for hook in (server.hook, broker.hook)] == [75, 75]


def test_a_thousand_positions_outlast_an_outage_and_two_power_cuts(broker, server, serve, port, folder):
    broker.start()
    assert broker.listen("-E").wait() == 0
    broker.stop()
    siren = script(folder, "[ $PINFIX_EVENT != alarm ] || echo on >>siren")
    hooks = "".join(f"on-event = {hook}\n" for hook in (broker.hook, server.hook, siren))
    (folder / "pinfix.conf").write_text(hooks + "hook-events = position, alarm, silenced, cleared\n")
    hurry(port)
    for count in (100, 200):
        service = serve(*EVERY_EPOCH)
        service.wait_for("position", count)
        wait_for_places(folder, 3)
        cut_power(service)
    # The second cut comes in the middle of a write.
    with service.journal.open("a") as journal:
        journal.write('{"time":"2026-12-25T12:00:02.060Z","event":"position","lat":47.13929067,"lon":9.52')
    service.note_torn_line()
    # The watch takes as long to raise its alarm as the receiver takes for the other positions.
    service.config.write_text(service.config.read_text() + FAR_WATCH)
    service = serve(*EVERY_EPOCH)
    service.wait_for("position", 1000)
    wait_for(lambda: lines(folder / "siren"), "the alarm, while the servers are down")
    service.ask("stop")
    service.wait_for("cleared")
    expected = ["alarm", "cleared"] + [record["lat"] for record in service.records("position")]

    broker.start()
    server.start()
    broker.wait_for("Received PUBLISH")
    # A new subscription is also sent each topic's retained message, which is one that it has had. -R leaves those out.
    subscriber = broker.listen("-R", "-C", str(len(expected)))
    try:
        # Each wait is for a few messages, so that a busy machine has the time that it needs.
        for count in [*range(0, len(expected), 25), len(expected)]:
            wait_for(lambda count=count: min(len(server.requests), len(lines(folder / "heard"))) >= count, "messages")
        assert subscriber.wait() == 0
    finally:
        subscriber.kill()
    for messages in (map(json.loads, lines(folder / "heard")), [message for _, _, message in server.requests]):
        assert [message.get("lat") or message["event"] for message in messages] == expected
