"""`make demo`, run as a newcomer would run it."""

import os
import re
import signal
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support import NO_GITHUB

ROOT = Path(__file__).parents[2]
WITH_A_RULE_OFF = """
from examples.demo import __main__, project
project.FILES[".github/skipwarden.yml"] = "rules: {stale-version: 'off'}"
__main__.main()
"""


def has_ended(group):
    """A child that a signal hit while it was being started stays listed until the system reaps it."""
    for _ in range(100):
        try:
            os.killpg(group, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.1)
    return False


@contextmanager
def running(folder, *arguments, **environment):
    """Start the demo with settings that it must ignore, and check afterwards that it left nothing."""
    own_settings = {
        "APP_ID": "1",
        "PRIVATE_KEY_PATH": str(folder / "no-such.pem"),
        "WEBHOOK_SECRET": "mine",
        "GITHUB_TOKEN": "mine",
        "GITHUB_API_URL": NO_GITHUB,
        "DATABASE_URL": f"sqlite:///{folder / 'mine.sqlite'}",
        "PORT": "not a port",
    }
    places = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    with subprocess.Popen(
        [sys.executable, *(arguments or ("-m", "examples.demo"))],
        cwd=ROOT,
        env=own_settings | places | {"PYTHONIOENCODING": "utf-8"} | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as demo:
        try:
            yield demo
            assert has_ended(demo.pid)
            assert list(folder.iterdir()) == []
        finally:
            with suppress(ProcessLookupError):
                os.killpg(demo.pid, signal.SIGKILL)


def test_it_shows_what_the_bot_posted_at_each_step(tmp_path):
    with running(tmp_path) as demo:
        shown, errors = demo.communicate()

    assert (demo.returncode, errors) == (0, "")
    steps = [" ".join(step.replace("│", " ").split()) for step in re.split(r"\n\d\. ", shown)[1:]]
    expected = [
        ("pyproject.toml:3", 'in gridflow 2.4")', "2 tests no longer run on ROCm", "runs → skipped"),
        ("Warning", 'Suggested change: register_cuda_ci(est_time=45, suite="gpu")'),
        ("Fixed", "turns green"),
        ("pytest -v tests/test_sort.py", "[ ]"),
        ("Rerunning 1 workflow", "tests/test_hub.py::test_download"),
        ("passed CI / rocm test_stable_sort", "[x]", "turns green"),
        ("do not merge yet", '-@pytest.mark.skip(reason="wrong result")', "This lifts 2 skips"),
        ("Remove 1 skip", "passes", "fails", "CI / cuda", "turns green"),
    ]
    for step, phrases in zip(steps, expected, strict=True):
        for phrase in phrases:
            assert phrase in step
    assert not re.search(r"<!--|<sub>|```|\*\*|http://", shown)


@pytest.mark.faults
def test_a_post_that_does_not_arrive_fails_it(tmp_path):
    with running(tmp_path, "-c", WITH_A_RULE_OFF, PYTHONIOENCODING="ascii") as demo:
        _, errors = demo.communicate()

    assert demo.returncode == 1
    assert errors.startswith("Skipwarden did not post the open stale-version comment on #1.")
    assert "Traceback" not in errors


@pytest.mark.faults
@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["ctrl-c", "kill"]
)
def test_an_interruption_leaves_nothing_behind(tmp_path, send, number):
    with running(tmp_path) as demo:
        assert any(line.startswith("2. ") for line in demo.stdout)
        send(demo.pid, number)
        _, errors = demo.communicate()

    assert (demo.returncode, errors) == (128 + number, "")


@pytest.mark.browser
def test_the_picture_fits_the_first_screen(tmp_path):
    file = tmp_path / "review.png"

    subprocess.run([sys.executable, "-m", "examples.demo.picture", file], cwd=ROOT, check=True)

    width, height = struct.unpack_from("!II", file.read_bytes(), 16)
    assert 500 < height * 900 / width <= 750
    assert file.stat().st_size < 300_000
