"""Whatever ends a trial, the checkout gets its skips back."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from tests.cli.trials import UNITTEST, contents, run
from tests.support import NO_GITHUB, SKIPWARDEN, GitRepo

slow = pytest.mark.faults
PATH = "tests/test_oven.py"
WAITS = """
    import os
    import time
    import unittest


    class Oven(unittest.TestCase):
        @unittest.skip("broken")
        def test_fire(self):
            with open(os.environ["STARTED"], "w") as started:
                started.write(str(os.getpid()))
            time.sleep(120)
"""


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "kiln")
    repo.commit({PATH: WAITS})
    return repo


@contextmanager
def in_the_test(repo):
    """Yield the trial's process and the id of its runner, once the lifted test has begun."""
    started = repo.path.parent / "started"
    env = os.environ | {"STARTED": str(started), "GITHUB_API_URL": NO_GITHUB, "TMPDIR": str(repo.path.parent)}
    with subprocess.Popen(
        [SKIPWARDEN, "trial", "--fix", "--repeat", "1", "--", *UNITTEST],
        cwd=repo.path,
        env=env,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=_hear_signals,
    ) as process:
        while not (started.exists() and started.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        runner = int(started.read_text())
        try:
            assert b"unittest.skip" not in contents(repo)[PATH]
            yield process, runner
        finally:
            if process.poll() is None:
                process.terminate()
            elif process.returncode == -signal.SIGKILL:
                with suppress(ProcessLookupError):
                    os.kill(runner, signal.SIGKILL)


def _hear_signals():
    """A shell's background job inherits these as ignored."""
    for ending in (signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, signal.SIG_DFL)


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, *(pytest.param(each, marks=slow) for each in (signal.SIGTERM, signal.SIGHUP))]
)
def test_an_interrupted_trial_ends_its_runner_and_leaves_the_tree_as_it_was(repo, ending):
    (repo.path / PATH).chmod(0o755)
    repo.commit({"tests/test_earlier.py": WAITS[: WAITS.index("with open")] + "self.assertTrue(os.sep)\n"})
    before = contents(repo)
    with in_the_test(repo) as (process, runner):
        second = run(repo, "--", *UNITTEST)
        assert (second.returncode, "another trial is running" in second.stderr) == (2, True)
        process.send_signal(ending)
        assert "2 sites: 1 passes and 1 not-run." in process.communicate()[0]
        assert process.returncode == 130
        with pytest.raises(ProcessLookupError):
            os.kill(runner, 0)
    assert contents(repo) == before
    assert repo.git("status", "--porcelain") == ""


def killed(repo):
    with in_the_test(repo) as (process, _):
        process.kill()
        process.wait()


def test_the_next_trial_restores_what_a_killed_one_left(repo):
    before = contents(repo)
    killed(repo)
    done = run(repo, "--diff")
    assert "restored 1 file that an interrupted trial had left lifted" in done.stderr
    assert '-    @unittest.skip("broken")' in done.stdout
    assert contents(repo) == before
    assert "restored" not in run(repo, "--diff").stderr


@slow
@pytest.mark.parametrize("is_committed", [False, True])
def test_what_the_user_did_after_the_kill_is_kept(repo, is_committed):
    before = contents(repo)
    killed(repo)
    if is_committed:
        repo.commit({})
    else:
        repo.write({PATH: contents(repo)[PATH] + b"# mine\n"})
    mine = contents(repo) if is_committed else {PATH: before[PATH] + b"# mine\n"}
    done = run(repo, "--diff")
    assert ("was edited while its skips were lifted" in done.stderr) is not is_committed
    assert contents(repo) == mine


def editing(repo, edit):
    """Run a trial whose test passes, and saves its own file with an edit."""
    body = f"text = open(__file__).read(); open(__file__, 'w').write({edit})\n"
    repo.commit({PATH: WAITS[: WAITS.index("with open")] + body})
    return contents(repo)[PATH], run(repo, "--fix", "--repeat", "1", "--", *UNITTEST)


def test_an_edit_during_a_trial_is_kept_and_so_are_the_skips(repo):
    before, done = editing(repo, "'# mine' + chr(10) + text")
    assert (done.returncode, contents(repo)[PATH]) == (0, b"# mine\n" + before)
    assert "is not removed: the file was edited during the trial" in done.stderr


def test_skips_that_cannot_be_merged_back_are_named(repo):
    _, done = editing(repo, "text.replace('(self):', '(self):  # mine', 1)")
    assert (done.returncode, f"they are at {PATH}:7" in done.stderr) == (2, True)
    assert "1 site: 1 passes." in done.stdout
    assert b"(self):  # mine" in contents(repo)[PATH]


@pytest.mark.parametrize(
    ("text", "said"), [('{"format": 1, "fil', "{} is damaged"), ('{"format": 2}', "another release wrote {}")]
)
def test_a_journal_that_cannot_be_read_is_named_and_kept(repo, text, said):
    journal = repo.path / ".git/skipwarden-trial.json"
    journal.write_text(text)
    done = run(repo, "--", *UNITTEST)
    assert (done.returncode, said.format(journal) in done.stderr) == (2, True)
    assert journal.exists()
