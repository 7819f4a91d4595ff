"""The real `skipwarden serve`, in its own process, beside the fake GitHub.

    def test_something(app):                    # one server and one fake, shared by all tests
        repo = app.create_repo({"tests/test_a.py": "..."})
        pull = repo.open_pull({"tests/test_a.py": "..."})
        app.settle()                            # every webhook is delivered and every job is done
        assert pull.check.conclusion == "success"

`app.github` is the fake. Its log and faults are cleared before each test, and each repository
has an owner and an installation of its own. A test that stops the server, or needs other
settings, takes `start_app` and calls it: `start_app(SKIPWARDEN_ATTEMPTS="1")`.
"""

import hmac
import itertools
import json
import os
import re
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from tests.support import SKIPWARDEN

_WAIT_SECONDS = 90
_QUICK = {
    "PORT": "0",
    "SKIPWARDEN_WRITE_INTERVAL": "0",
    "SKIPWARDEN_RETRY_DELAY": "0",
    # Upkeep calls GitHub by the clock, which would disturb a test that counts calls.
    "SKIPWARDEN_UPKEEP_INTERVAL": "0",
}
_LISTENING = re.compile(r"Listening on (http://\S+?)(/[\w/]+)")
_DIRECT = build_opener(ProxyHandler({}))
_owners = itertools.count(1)


def installed_server(folder, environment, log_file):
    with log_file.open("ab") as log:
        return subprocess.Popen([SKIPWARDEN, "serve"], cwd=folder, env=environment, stdout=log, stderr=log)


class RunningApp:
    def __init__(self, github, folder, spawn=installed_server, **environment):
        self._spawn = spawn
        self.github = github
        self.folder = Path(folder)
        self.environment = _QUICK | github.app_env() | environment
        self.process = None
        self.url = self.webhook_url = None
        self._log_file = self.folder / "server.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Start the server, or start it again on the same database."""
        self.launch()
        self.wait_until_up()
        self.github.webhooks.urls = [self.webhook_url]

    def launch(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
        self._log_file.touch()
        self._log_start = len(self.log)
        self.process = self._spawn(self.folder, inherited | self.environment, self._log_file)

    def wait_until_up(self):
        listening = self._wait(lambda: _LISTENING.search(self.log, self._log_start), "start")
        self.url, self.webhook_url = listening[1], listening[1] + listening[2]

    def stop(self):
        """Ask the server to stop, and return its exit status."""
        self.process.terminate()
        return self.process.wait(_WAIT_SECONDS)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @property
    def log(self):
        return self._log_file.read_text(errors="replace")

    def create_repo(self, files=None, *, name="widgets", **options):
        return self.github.create_repo(f"org{next(_owners)}/{name}", files, **options)

    def get(self, path):
        with _DIRECT.open(self.url + path, timeout=_WAIT_SECONDS) as reply:
            return reply.read().decode()

    def health(self):
        """Raise HTTPError unless the server is well."""
        return json.loads(self.get("/healthz"))

    def status(self):
        try:
            return self.health()["status"]
        except HTTPError as refusal:
            with refusal:
                return json.load(refusal)["status"]

    def is_busy(self):
        try:
            return bool(self.health()["unfinished_jobs"])
        except HTTPError as refusal:
            refusal.close()
            return True

    def metric(self, name):
        """Return the values that are not zero, by their labels' values in the order of the labels' names."""
        return {
            tuple(value for _, value in sorted(sample.labels.items())): sample.value
            for family in text_string_to_metric_families(self.get("/metrics"))
            for sample in family.samples
            if sample.name == f"skipwarden_{name}" and sample.value
        }

    def settle(self, seconds=_WAIT_SECONDS):
        """Block until nothing is left to do, the webhooks that our own writes cause included."""
        webhooks = self.github.webhooks

        def is_idle():
            sent = len(webhooks.deliveries)
            if webhooks.in_flight or self.is_busy():
                return False
            return len(webhooks.deliveries) == sent

        self._wait(is_idle, "finish its jobs", seconds)

    def _wait(self, condition, what, seconds=_WAIT_SECONDS):
        deadline, pause = time.monotonic() + seconds, 0.03
        while self.process.poll() is None and time.monotonic() < deadline:
            if value := condition():
                return value
            time.sleep(pause)
            pause = min(pause * 1.3, 0.15)  # Asking costs the server time.
        self.kill()
        raise AssertionError(f"The server did not {what}. Its log ends:\n{self.log[-6000:]}")


def post(app, body, **changes):
    """Send a signed delivery, with these changes to its headers, and return the status."""
    signature = "sha256=" + hmac.new(app.github.app.webhook_secret.encode(), body, "sha256").hexdigest()
    headers = {
        "content_type": "application/json",
        "x_github_event": "pull_request",
        "x_github_delivery": "72d3162e-cc78-11e3-81ab-4c9367dc0958",
        "x_hub_signature_256": signature,
    }
    sent = {name.replace("_", "-"): value for name, value in (headers | changes).items() if value}
    address = urlsplit(app.webhook_url)
    connection = HTTPConnection(address.netloc)
    try:
        connection.request("POST", address.path, body, sent, encode_chunked="transfer-encoding" in sent)
        return connection.getresponse().status
    finally:
        connection.close()
