"""Start `skipwarden serve` in a fork of a process that has its libraries loaded, which saves a second."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

from handlers.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["handlers.server", "handlers.setup.page", "bot.config_file.validate", __name__]
)


def _serve(folder, environment, log_file):
    gc.freeze()
    gc.set_threshold(50_000)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    log = os.open(log_file, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    sys.exit(main(["serve"]))


class ForkedServer:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, folder, environment, log_file):
        self._process = _FORKS.Process(target=_serve, args=(folder, environment, log_file))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("skipwarden serve", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def refused_start(environment, folder):
    """Start a server that must refuse to, and return the last line that it prints."""
    log_file = Path(folder) / "refused.log"
    log_file.write_text("")
    status = ForkedServer(folder, environment, log_file).wait()
    printed = log_file.read_text()
    assert (status, "Traceback" in printed) == (2, False), printed
    return printed.splitlines()[-1]
