"""Runs `ringside serve` on loopback and asks it questions."""

import http.client
import json
import signal
import subprocess
import tempfile
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.support.programs import refuse_constant


class Server:
    def __init__(self, program, *arguments, port=("--port", "0")):
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed by stop)
        self.process = subprocess.Popen(
            [program, "serve", *port, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=self.errors,
            text=True,
        )
        self.url = urlsplit(self.process.stdout.readline().strip())
        assert self.url.hostname == "127.0.0.1"
        self.token = parse_qs(self.url.query).get("token", [None])[0]

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.url.port, timeout=60)

    def send(self, target, method="GET", headers=None, body=None):
        """The response, with its bytes in `body`."""
        connection = self.connect()
        try:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def ask(self, route, method="GET", status=200, **query):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        response = self.send(f"/api/v1/{route}?{urlencode(query)}", method, headers)
        assert response.status == status, response.body
        document = json.loads(response.body, parse_constant=refuse_constant)
        assert document["schema"] == 1
        return document

    def wait(self):
        deadline = time.monotonic() + 60
        while self.ask("status")["state"] == "reading":
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return self

    def stop(self, how=signal.SIGTERM, code=0):
        """Checks the exit code, which is where a sanitizer's report shows, and returns stderr."""
        self.process.send_signal(how)
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            self.process.stdout.close()
        with self.errors:
            self.errors.seek(0)
            errors = self.errors.read()
        assert self.process.returncode == code, errors
        assert "Sanitizer" not in errors
        return errors


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """The folder of saved strategies, which is never the user's own."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state" / "ringside" / "strategies"


@pytest.fixture
def start():
    """Starts a server of any build, which is stopped after the test."""
    servers = []

    def run(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1]

    yield run
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture
def serve(ringside, start):
    return lambda *arguments: start(ringside.path, *arguments).wait()
