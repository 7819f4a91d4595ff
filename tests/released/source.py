"""The source of a release, from git's history, to run with today's libraries."""

import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

from bot.git.process import complaint

_ROOT = Path(__file__).parents[2]
_SOURCE = ("bot", "handlers", "templates", "app.yml")
# Today's packages are installed too, and must not stand in for the release's.
_SERVE = """
import os, sys
from handlers.cli import main
assert main.__file__.startswith(os.environ["PYTHONPATH"]), main.__file__
sys.exit(main.main(["serve"]))
"""


def released_server(commit, folder):
    """Unpack a commit into `folder`, and return what `RunningApp` needs to start its server."""
    archive = subprocess.run(["git", "-C", _ROOT, "archive", commit, *_SOURCE], capture_output=True)
    if archive.returncode:
        pytest.skip(
            f"This test runs the release {commit}, so it needs a clone with that commit: try"
            f" `git fetch --unshallow`. Git says: {complaint(archive.stderr)}"
        )
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)

    def spawn(home, environment, log_file):
        with log_file.open("ab") as log:
            environment = environment | {"PYTHONPATH": str(folder)}
            command = [sys.executable, "-c", _SERVE]
            return subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)

    return spawn
