"""A real PostgreSQL on loopback, and replicas of the App on it."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from tests.app.harness import RunningApp

_WAIT_SECONDS = 60


def _programs():
    # Debian keeps them off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    assert initdb, "These tests need PostgreSQL's server programs: apt-get install postgresql"
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self):
        self.password = secrets.token_hex(12)
        self._process = None
        self._names = itertools.count()
        # Not under pytest's folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="skipwarden-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            (self._folder / "password").write_text(self.password)
            if self._user:
                for path in (self._folder, self._folder / "password"):
                    shutil.chown(path, **self._user)
            options = ["-U", "warden", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8"]
            status = self._run("initdb", *options, "--no-locale", "--no-sync").wait()
            assert status == 0, (self._folder / "log").read_text()
            self.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._process = self._run("postgres", "-h", "127.0.0.1", "-p", str(self._port), "-k", "", "-F")
        deadline = time.monotonic() + _WAIT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return psycopg.connect(self._url("postgres")).close()
            except psycopg.OperationalError:
                time.sleep(0.1)
        raise AssertionError(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()}")

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGINT)  # Its "fast" shutdown, which waits for no client.
            self._process.wait(_WAIT_SECONDS)

    def new_database(self):
        """Return the address of an empty database."""
        name = f"test{next(self._names)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://warden:{self.password}@127.0.0.1:{self._port}/{database}"

    def _run(self, program, *arguments):
        with (self._folder / "log").open("ab") as log:
            command = [_programs() / program, "-D", "data", *arguments]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, **self._user)


@contextmanager
def two_replicas(github, folder, **environment):
    """Start both at the same moment, as a deployment does. Deliveries go to each in turn."""
    replicas = [RunningApp(github, folder / name, **environment) for name in ("first", "second")]
    with ExitStack() as stack:
        for replica in replicas:
            stack.callback(replica.kill)
            replica.launch()
        for replica in replicas:
            replica.wait_until_up()
        github.webhooks.urls = [replica.webhook_url for replica in replicas]
        yield replicas
