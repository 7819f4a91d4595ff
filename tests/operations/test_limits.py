"""Past a limit the answer names the cause, and the rest goes on, all within a memory cap.

The slow cases run with the fault test.
"""

import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bot import limits
from tests.app.harness import RunningApp, post
from tests.app.samples import ENABLED, FAULTY, PATH, RESULTS, statuses, summary
from tests.fake_github import FakeGitHub
from tests.operations.stories import FILES, PACK, PASSED, RUNS, SKIPS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")

WORKER_MIB, SERVER_MIB = 384, 384
CONFIG = ".github/skipwarden.yml"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    # On a busy machine the deadline would come first, and give another cause.
    environment = {"SKIPWARDEN_WORKER_MIB": str(WORKER_MIB), "SKIPWARDEN_PARSE_DEADLINE": "200"}
    with FakeGitHub() as github, RunningApp(github, folder, **environment) as app:
        yield app


@pytest.fixture
def app(capped):
    yield capped
    status = Path(f"/proc/{capped.process.pid}/status").read_text()
    peak_kib = int(status.partition("VmHWM:")[2].split()[0])
    print(f"The server's peak: {peak_kib // 1024} MiB")
    assert peak_kib < SERVER_MIB * 1024
    assert "Traceback" not in capped.log


def review(app, changes, base=None):
    """Return the summary of a pull request that also has an ordinary finding, which must be posted."""
    pull = app.create_repo({PATH: ENABLED, **(base or {})}).open_pull({PATH: FAULTY, **changes}, body=RESULTS)
    app.settle()
    assert statuses(pull) == ["open"]
    return summary(pull).body


def test_webhooks_at_the_limit_take_turns_and_larger_ones_are_refused(app):
    largest = json.dumps({"zen": "z" * (limits.WEBHOOK_BYTES - 11)}).encode()
    assert len(largest) == limits.WEBHOOK_BYTES
    assert post(app, largest, x_github_event="ping") == 202
    assert post(app, largest + b" ") == post(app, largest + b" ", transfer_encoding="chunked") == 413

    with ThreadPoolExecutor(16) as clients:
        answers = clients.map(
            lambda _: post(app, largest, x_hub_signature_256="sha256=" + "0" * 64), range(16)
        )
        assert set(answers) == {401}


@pytest.mark.faults
def test_a_file_at_the_limit_is_read_and_a_larger_one_is_listed(app):
    filler = "".join(f"def test_{n}():\n    assert pack({n}) == {'1' * 200!r}\n\n\n" for n in range(17_000))
    largest = (SKIPS + "\n\n" + filler)[: limits.SOURCE_BYTES - 200].rpartition("def ")[0]
    largest = largest.ljust(limits.SOURCE_BYTES, "#")
    body = review(app, {"tests/test_largest.py": largest, "tests/test_larger.py": largest + "#"})

    assert "loses the sign" in body
    assert "`tests/test_larger.py`: larger than the limit of 4 MiB" in body


@pytest.mark.faults
def test_a_small_file_that_would_fill_the_memory_costs_only_itself(app):
    dense = SKIPS + "X = [" + "1," * (limits.SOURCE_BYTES // 2 - 200) + "pytest.skip()]\n"
    assert f"more than the limit of {WORKER_MIB} MiB" in review(app, {"tests/test_dense.py": dense})


def test_deep_nesting_is_listed(app):
    indents = "".join(f"{' ' * n}if x:\n" for n in range(600)) + " " * 600 + "pytest.skip('deep')\n"
    brackets = f"@pytest.mark.skipif({'(' * 5000}x{')' * 5000}, reason='deep')\ndef test_a():\n    f()\n"
    files = {"tests/test_indents.py": indents, "tests/test_brackets.py": brackets}
    body = review(app, {path: f"import pytest\n{text}" for path, text in files.items()})

    assert "`tests/test_indents.py`: nested deeper than the limit of 100 levels" in body
    assert "`tests/test_brackets.py`: the skip at line 2 is too deeply nested" in body


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("#" * (limits.CONFIG_BYTES + 1), "larger than the limit of 64 KiB"),
        ("#" * (limits.SOURCE_BYTES + 1), "larger than the limit of"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)), "alias"),
        ("rules: " + "[" * 30_000, "nest"),
    ],
    ids=["large", "huge", "aliases", "nested"],
)
def test_a_config_past_a_limit_is_named_and_the_defaults_apply(app, config, cause):
    assert cause in review(app, {}, {CONFIG: config})


@pytest.mark.faults
def test_files_past_the_count_are_listed(app):
    many = {f"tests/test_{n:04}.py": f"def test_a():\n    f({n})\n" for n in range(limits.PULL_REQUEST_FILES)}
    assert "past the limit of 3,000 files" in review(app, many)


@pytest.mark.faults
@pytest.mark.parametrize("is_packed", [False, True])
def test_a_log_past_the_limit_is_unknown(app, is_packed):
    pull = app.create_repo(FILES).open_pull({PACK: RUNS})
    mebibyte = (b"compiling".ljust(1023, b".") + b"\n") * 1024
    count = limits.LOG_BYTES // limits.MIB + 1
    if is_packed:
        log = gzip.compress(mebibyte) * count + gzip.compress(PASSED.encode())
    else:
        log = mebibyte * count + PASSED.encode()
    pull.run_ci(logs={"test": log})
    app.settle()

    assert "limit of 256 MiB" in summary(pull).body
