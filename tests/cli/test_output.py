"""What a CI log may show is never a command to its runner, and output that cannot be written is no crash."""

import html
import json
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support import NO_GITHUB, SKIPWARDEN, GitRepo, run_cli

ODD = "::error::x ##[error]y ##vso[task.complete]z"
PATH = "::error::a\x07\x9b ##[error]/test_a.py"
DEAD = f'@pytest.mark.skipif(sys.version_info < (3, 9), reason="{ODD}")\n'
TESTS = f"""import sys, pytest
NOTE = '''
  {ODD}'''
{DEAD}def test_a(): run()
@pytest.mark.skip(reason="{ODD}")
def test_b(): run()
"""
LOG = f"t.py::test_a SKIPPED ({ODD}) [100%]\n===== 1 skipped in 0.02s =====\n"
OURS = re.compile(r"::(?:notice|warning) title=Skipwarden[^:]*::")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("odd"))
    repo.commit({"pyproject.toml": '[project]\nname = "gears"\nrequires-python = ">=3.11"\n'})
    repo.write({PATH: TESTS, f"{ODD}/test_broken.py": "import pytest\npytest.skip(((\n"})
    return repo


def obeyed(text):
    """The lines that GitHub's runner, or Azure's, would take for commands."""
    lines = re.split("[\r\n]", text)
    return [line for line in lines if line.lstrip().startswith("::") or "##[" in line or "##vso[" in line]


@pytest.mark.parametrize(
    "command",
    [
        *(("review", "--format", name) for name in ("text", "json", "markdown", "sarif")),
        *(("audit", "--format", name) for name in ("text", "json", "sarif", "csv", "html")),
        *(("results", "-", "--format", name) for name in ("text", "json")),
        ("explain", ODD),
        ("review", "--base", ODD),
    ],
    ids=lambda command: " ".join(word for word in command if word != ODD),
)
def test_users_text_is_shown_and_not_obeyed(repo, command):
    done = run_cli(*command, cwd=repo.path, stdin=LOG)
    assert "task.complete" in done.stdout + done.stderr
    assert obeyed(done.stdout + done.stderr) == []


def test_json_and_html_lose_nothing_by_it(repo):
    sites = json.loads(run_cli("audit", "--format", "json", cwd=repo.path).stdout)["sites"]
    assert {(site["path"], site["reason"]) for site in sites} == {(PATH, ODD)}
    assert ODD in html.unescape(run_cli("audit", "--format", "html", cwd=repo.path).stdout)


def test_annotations_hold_no_other_command_and_no_control_character(repo):
    lines = run_cli("review", "--format", "github", cwd=repo.path).stdout.split("\n")[:-1]
    assert any("file=%3A%3Aerror%3A%3Aa\ufffd\ufffd " in line for line in lines)
    for line in lines:
        assert (bool(OURS.match(line)), line.isprintable()) == (True, True)
        assert obeyed(line[2:].replace("%0A", "\n")) == []


def test_a_patch_tells_the_runner_not_to_listen_and_still_applies(repo, tmp_path):
    patch = run_cli("audit", "--diff", cwd=repo.path).stdout
    first, *rest, last = patch.split("\n")[:-1]
    token = first.removeprefix("::stop-commands::")
    assert (last, token in "".join(rest)) == (f"::{token}::", False)
    copy = GitRepo(tmp_path / "copy")
    copy.write({PATH: TESTS, "fix.patch": patch.encode()})
    copy.git("apply", "fix.patch")
    assert (copy.path / PATH).read_text() == TESTS.replace(DEAD, "")


def run_into(file, *args, room, unbuffered="", stream="stdout"):
    """Run the command with one stream on a file that can take `room` bytes."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    changes = {"GITHUB_API_URL": NO_GITHUB, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with file.open("wb") as full:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: full}
        options = {"env": os.environ | changes, "cwd": file.parent, "preexec_fn": limit, "text": True}
        return subprocess.run([SKIPWARDEN, *args], **options, **streams)


@pytest.mark.parametrize(("args", "unbuffered"), [(["--help"], "1"), (["audit", "--format", "csv"], "")])
def test_a_full_standard_output_is_named(tmp_path, args, unbuffered):
    done = run_into(tmp_path / "out", *args, room=20, unbuffered=unbuffered)
    assert done.returncode == 2
    assert done.stderr == "skipwarden: cannot write to standard output: File too large\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_a_device_that_refuses_even_an_empty_write():
    done = run_into(Path("/dev/full"), "explain", room=0, unbuffered="1")
    assert done.stderr == "skipwarden: cannot write to standard output: No space left on device\n"


def test_a_full_standard_error_keeps_the_status(tmp_path):
    assert run_into(tmp_path / "errors", "nonsense", room=0, stream="stderr").returncode == 2
