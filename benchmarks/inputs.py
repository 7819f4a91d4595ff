"""What is measured: JAX at one commit, ten times its tests, pandas, and long logs."""

import io
import os
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.timing import BenchmarkError

JAX_COMMIT = "cec06d116c05f0d52adfceee3d3b730fdbcb0ce5"
PANDAS = "pandas==3.1.2"
HOW_TO_GET_JAX = "get one with `git clone --bare https://github.com/jax-ml/jax .cache/jax`"

# Beside the tests, the files that an audit may read: helpers, and declared versions.
_READ = ("tests", "*.py", "*.toml", "*.txt")
_FIRST_BRACKET = re.compile(rb"(?im)^.*?(?:skip|\bif\b|\bdef\b)[^(\n]*\(")
_TESTS_A_FILE = 400


def export_jax(clone: Path, folder: Path) -> Path:
    """Make a repository of the pinned commit's files, and return its tests."""
    with tarfile.open(fileobj=io.BytesIO(_git(clone, "archive", JAX_COMMIT, *_READ))) as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                _write(folder / member.name, content.read())
    _commit(folder)
    return folder / "tests"


def tenfold_jax(clone: Path, folder: Path) -> Path:
    """The same with ten copies of the tests, which differ so that no cache of content helps."""
    tests = export_jax(clone, folder)
    originals = {file.relative_to(tests): file.read_bytes() for file in tests.rglob("*.py")}
    for copy in range(1, 10):
        # The copy's number in blanks changes the text of each skip, guard and signature, and no meaning.
        blanks = f"{copy + 1:b}"[1:].replace("0", " ").replace("1", "\t").encode()
        for path, data in originals.items():
            varied = _FIRST_BRACKET.sub(rb"\g<0>" + blanks, data)
            _write(tests / f"copy{copy}" / path, varied + b"\n# Copy %d\n" % copy)
    _commit(folder)
    return tests


def jax_with_history(clone: Path, folder: Path) -> Path:
    """Check out the pinned commit's files over the clone's own objects, and return its tests."""
    objects = _git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    folder.mkdir()
    _git(folder, "init", "--quiet")
    _write(folder / ".git/objects/info/alternates", objects)
    _git(folder, "update-ref", "HEAD", JAX_COMMIT)
    _git(folder, "checkout", "--quiet", JAX_COMMIT, "--", *_READ)
    return folder / "tests"


def stage_a_readme(clone: Path, folder: Path) -> Path:
    export_jax(clone, folder)
    _write(folder / "README.md", b"# JAX\n")
    _git(folder, "add", "README.md")
    return folder


def fetch_pandas(folder: Path) -> Path:
    """The wheel holds all the tests, and pip need not build it."""
    install = ("install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--target")
    command = [sys.executable, "-m", "pip", *install, str(folder), PANDAS]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(f"pip could not get {PANDAS}; name its source with --pandas\n{done.stderr}")
    return folder


def commits_to_tests(clone: Path, number: int) -> list[str]:
    """List the last commits that touch `tests/`, up to the pinned one."""
    return _git(clone, "rev-list", "--no-merges", f"-{number}", JAX_COMMIT, "--", "tests").decode().split()


def write_log(file: Path, size: int) -> Path:
    """Write about `size` bytes of a verbose pytest run in which no test comes twice."""
    with file.open("w", encoding="ascii") as log:
        written = log.write("=" * 29 + " test session starts " + "=" * 30 + "\n")
        tests = 0
        for lines in _test_files():
            written += log.write(lines)
            tests += _TESTS_A_FILE
            if written >= size:
                break
        skipped = tests // 20
        log.write(f"{'=' * 20} {tests - skipped} passed, {skipped} skipped in 3600.00s {'=' * 20}\n")
    return file


def _test_files() -> Iterator[str]:
    for file in count():
        yield "".join(
            f"tests/ops/part_{file}_test.py::OpsTest::test_reduction_{test}[float32-shape{test % 7}] "
            f"{'PASSED' if test % 20 else 'SKIPPED (needs a GPU)'} [ 50%]\n"
            for test in range(_TESTS_A_FILE)
        )


def _write(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _commit(folder: Path) -> None:
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
    _git(folder, "init", "--quiet")
    _git(folder, "add", "--force", ".")
    _git(folder, *author, "-c", "gc.auto=0", "commit", "--quiet", "--message=Export")


def _git(folder: Path, *arguments: str) -> bytes:
    # The user's own settings could sign the commit, run hooks or change line ends.
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, env=environment, check=False
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        advice = f"--jax needs a full clone with {JAX_COMMIT[:10]}: {HOW_TO_GET_JAX}"
        raise BenchmarkError(f"git failed in {folder}: {cause}\n{advice}")
    return done.stdout
