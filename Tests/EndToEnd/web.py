"""The real pinfix-web on a loopback port, and a plain client for it."""

import base64
import http.client
import json
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from support import BIN, free_port, wait_for

PINFIX_WEB = BIN / "pinfix-web"
PASSWORD = "correct hörse:1"
# How many pixels of the canvas tiles have a colour of the page's palette.
PIXELS = """name => {
  const wanted = [1, 3, 5].map(at => parseInt(colour(name).trim().slice(at, at + 2), 16));
  let count = 0;
  for (const canvas of document.querySelectorAll("#map canvas")) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < data.length; at += 4) count += wanted.every((value, part) => data[at + part] === value);
  }
  return count;
}"""


def basic(password=PASSWORD, name="pinfix"):
    return "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()


class Site:
    """Serves the files that a `live.Service` in the same folder has."""

    def __init__(self, folder, *flags, saved_password=None, **options):
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.errors = folder / "web-stderr"
        (folder / "password").write_bytes(saved_password or f"{PASSWORD}\n".encode())
        (folder / "pinfix.conf").touch()
        self.flags = ["--password-file", folder / "password", "--config", folder / "pinfix.conf", *flags]
        self.flags += ["--socket", folder / "control", "--output", folder / "fixes.log"]
        self.options = options
        self.start()

    def start(self):
        command = [PINFIX_WEB, "--listen", f"127.0.0.1:{self.port}", *self.flags]
        with self.errors.open("ab") as errors:
            self.process = subprocess.Popen(list(map(str, command)), stderr=errors, **self.options)
        wait_for(self.answers, "pinfix-web to answer")

    def answers(self):
        """It listens before it has opened all its files, so only an answer shows that its start is over."""
        assert self.process.poll() is None, self.errors.read_text()
        with suppress(ConnectionRefusedError):
            return self.get("/", 401, password=None)

    def connect(self, source="127.0.0.1"):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60, source_address=(source, 0))

    def request(self, method, path, body=None, headers=None, password=PASSWORD, source="127.0.0.1"):
        """Returns the response, whose body has not been read yet."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60, source_address=(source, 0))
        authorization = {"Authorization": basic(password)} if password is not None else {}
        connection.request(method, path, body, {"Connection": "close"} | authorization | (headers or {}))
        return connection.getresponse()

    def get(self, path, status=200, **options):
        response = self.request("GET", path, **options)
        body = response.read()
        assert response.status == status, body
        return body

    def json(self, path):
        return json.loads(self.get(path))

    def post(self, path, status=200, headers=None, **fields):
        form = {"Content-Type": "application/x-www-form-urlencoded"} if fields else {}
        response = self.request("POST", path, urlencode(fields) or None, form | (headers or {}))
        text = response.read().decode()
        assert response.status == status, text
        return text

    def events(self):
        """Yields each event's name and data."""
        response = self.request("GET", "/events")
        assert response.headers["Content-Type"] == "text/event-stream"
        name = "message"
        with response:
            for line in response:
                key, _, value = line.decode().rstrip("\n").partition(": ")
                if key == "event":
                    name = value
                elif key == "data":
                    yield name, json.loads(value)
                    name = "message"

    def send_unread(self, path):
        """Asks for `path` as a client that never reads."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.connect(("127.0.0.1", self.port))
        client.sendall(f"GET {path} HTTP/1.1\r\nHost: box\r\nAuthorization: {basic()}\r\n\r\n".encode())
        return client

    def count(self, kind):
        """How many of `fd` or `task` the process has."""
        return len(list(Path(f"/proc/{self.process.pid}/{kind}").iterdir()))

    def end(self):
        self.process.kill()
        self.process.wait()
