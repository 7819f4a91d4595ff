"""Measure the speed targets and print them as one table: `make bench ARGS="--jax PATH"`."""

import argparse
import compileall
import json
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import yaml

from benchmarks import api_reads, deliveries, inputs, tenants
from benchmarks.timing import BenchmarkError, Timed, take_turns
from bot import limits
from tests.fake_github import FakeGitHub

ROOT = Path(__file__).parents[1]
MB = 1_000_000
REVIEWED_COMMITS = 21


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    is_met: bool | None = None


class Bench:
    """Each method named in `ROWS` enters its commands, and returns what makes its rows once they have run."""

    def __init__(self, folder: Path, jax: Path | None, pandas: Path | None, peers: Path) -> None:
        self.contenders: dict[str, Timed] = {}
        self._folder = folder
        self._given_jax = jax
        self._pandas = pandas
        self._peers = peers

    def audit(self) -> Callable[[], Iterator[Row]]:
        ours, ast_grep = self._audit(), self._ast_grep()

        def rows() -> Iterator[Row]:
            ratio = ours.seconds / ast_grep.seconds
            yield Row(
                "Cold audit of JAX's `tests/`",
                f"{_figures(ours)}: {ratio:.2f} times ast-grep",
                "at most 1.5 times; under 200 MB",
                ratio <= 1.5 and ours.peak_mb < 200,
            )

        return rows

    def peers(self) -> Callable[[], Iterator[Row]]:
        tests = self._tests()
        self._ast_grep()
        ruff = [self._peer("ruff"), "check", "--isolated", "--no-cache", "--select=PT", tests]
        # Without this file, Semgrep passes over every folder called `tests`.
        (tests.parent / ".semgrepignore").touch()
        semgrep = [self._peer("semgrep"), "scan", "--metrics=off", "--disable-version-check", "--json"]
        semgrep += ["--config", ROOT / "benchmarks/semgrep.yml", tests]
        peers = {
            "Ruff's `PT` rules, same files": self._enter("ruff", Timed(ruff, 5, lambda out: b"PT0" in out)),
            "Semgrep with 5 patterns, same files": self._enter("semgrep", Timed(semgrep, 1, _has("results"))),
        }
        return lambda: (Row(work, _figures(timed)) for work, timed in peers.items())

    def tenfold(self) -> Callable[[], Iterator[Row]]:
        once = self._audit()
        tests = inputs.tenfold_jax(self._jax, self._folder / "tenfold")
        tenfold = self._enter("tenfold", Timed(_skipwarden("audit", tests), 2, _has("sites")))

        def rows() -> Iterator[Row]:
            ratio = tenfold.seconds / once.seconds
            measured = f"{_figures(tenfold)}: {ratio:.1f} times the audit"
            yield Row("Audit of ten times that tree", measured, "at most 12 times", ratio <= 12)

        return rows

    def review(self) -> Callable[[], Iterator[Row]]:
        ast_grep = self._ast_grep()
        reviews = [
            self._enter(
                commit,
                Timed(
                    _skipwarden("review", "--repo", self._jax, "--base", f"{commit}~", "--head", commit), 3
                ),
            )
            for commit in inputs.commits_to_tests(self._jax, REVIEWED_COMMITS)
        ]

        def rows() -> Iterator[Row]:
            middle = sorted(reviews, key=lambda timed: timed.seconds)[len(reviews) // 2]
            ratio = median(timed.seconds for timed in reviews) / ast_grep.seconds
            yield Row(
                f"`review` of the median of {len(reviews)} JAX commits to `tests/`",
                f"{_figures(middle)}: {ratio:.2f} times ast-grep",
                "at most 0.25 times",
                ratio <= 0.25,
            )

        return rows

    def ages(self) -> Callable[[], Iterator[Row]]:
        def dated_all(output: bytes) -> bool:
            return bool(output) and all(site["since"] for site in json.loads(output)["sites"])

        tests = inputs.jax_with_history(self._jax, self._folder / "history")
        timed = Timed(_skipwarden("audit", tests, "--ages"), 3, dated_all)
        return self._against_ast_grep("Audit of JAX's `tests/` with `--ages`", timed, 6)

    def pandas(self) -> Callable[[], Iterator[Row]]:
        folder = self._pandas or inputs.fetch_pandas(self._folder / "pandas")
        timed = Timed(_skipwarden("audit", folder.resolve()), 3, _has("sites"))
        return self._against_ast_grep("Audit of pandas", timed, 3)

    def hook(self) -> Callable[[], Iterator[Row]]:
        (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
        program, *arguments = hook["entry"].split()
        command = [Path(sys.executable).with_name(program), *arguments, *hook["args"]]
        timed = Timed(command, 5, folder=inputs.stage_a_readme(self._jax, self._folder / "hook"))
        return self._against_ast_grep("The pre-commit hook in JAX, on a commit to the README", timed, 0.05)

    def _against_ast_grep(self, work: str, timed: Timed, most: float) -> Callable[[], Iterator[Row]]:
        ours, ast_grep = self._enter(work, timed), self._ast_grep()

        def rows() -> Iterator[Row]:
            ratio = ours.seconds / ast_grep.seconds
            yield Row(
                work, f"{_figures(ours)}: {ratio:.2f} times ast-grep", f"at most {most} times", ratio <= most
            )

        return rows

    def log(self) -> Callable[[], Iterator[Row]]:
        def reading(size: int, runs: int) -> Timed:
            file = inputs.write_log(self._folder / f"{size}.log", size * MB)
            return self._enter(file.name, Timed(_skipwarden("results", file), runs, _has("runs")))

        short, long = reading(20, 3), reading(200, 2)

        def rows() -> Iterator[Row]:
            time, memory = long.seconds / short.seconds, long.peak_mb / short.peak_mb
            yield Row("`results` of a 20 MB log", _figures(short))
            yield Row(
                "`results` of a 200 MB log",
                f"{_figures(long)}: {time:.1f} times the time, {memory:.2f} times the memory",
                "at most 12 times; the same memory, within a tenth",
                time <= 12 and memory <= 1.1,
            )

        return rows

    def reads(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            calls = api_reads.measure()
            reads, writes = calls.first_reads.values(), sum(calls.repeat_writes.values())
            yield Row(
                f"GitHub reads for a first review of {' / '.join(map(str, calls.first_reads))} files",
                f"{' / '.join(map(str, reads))} reads; {writes} writes on a repeat",
                "at most 20; none",
                max(reads) <= 20 and not writes,
            )

        return rows

    def deliveries(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            load = deliveries.measure()
            yield Row(
                f"{load.deliveries:,} deliveries from {load.clients} clients, on SQLite",
                f"{load.acknowledged:,} acknowledged, p99 {load.p99:.2f} s; "
                f"{load.reviews_meanwhile} reviews meanwhile",
                "all; p99 under 1 s, while reviews run",
                load.acknowledged == load.deliveries and load.p99 < 1 and load.reviews_meanwhile > 0,
            )

        return rows

    def burst(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            alone, loaded = tenants.beside_a_burst(30)
            yield Row(
                "A small review while another owner opens 30 pull requests",
                f"{loaded:.1f} s, and {alone:.1f} s alone: {loaded / alone:.1f} times",
                "at most 3 times",
                loaded <= 3 * alone,
            )

        return rows

    def stalls(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            for owners, whose in ((1, "one owner"), (2, "two owners")):
                alone, loaded = tenants.beside_slow_files(owners)
                yield Row(
                    f"A small review while two pull requests of {whose} hold nine stalling files each",
                    f"{loaded:.1f} s, and {alone:.1f} s alone",
                    f"waits one deadline ({tenants.DEADLINE:g} s) at most",
                    loaded - alone <= tenants.DEADLINE,
                )

        return rows

    def heirs(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            # The second is nearly the most that is not refused.
            for tests in (100_000, limits.REVIEW_TESTS - 1000):
                answers = tenants.during_a_large_review(tests)
                yield Row(
                    f"The slowest answers while a review covers {tests:,} inherited tests",
                    f"`/healthz` {answers.health:.2f} s, a webhook {answers.webhook:.2f} s; "
                    f"{answers.outcome} in {answers.review:.1f} s",
                    "within 1 s",
                    max(answers.health, answers.webhook) <= 1,
                )

        return rows

    def memory(self) -> Callable[[], Iterator[Row]]:
        def rows() -> Iterator[Row]:
            halfway, end = tenants.over_many_reviews(2000)
            yield Row(
                "Memory of the server and its workers over 2,000 reviews",
                f"{halfway:.0f} MiB after 1,000, {end:.0f} MiB after 2,000: {end / halfway - 1:+.1%}",
                "under 5% more",
                end < 1.05 * halfway,
            )

        return rows

    def _enter(self, name: str, timed: Timed) -> Timed:
        """Rows that need the same command share its runs."""
        return self.contenders.setdefault(name, timed)

    def _audit(self) -> Timed:
        return self._enter("audit", Timed(_skipwarden("audit", self._tests()), 5, _has("sites")))

    def _ast_grep(self) -> Timed:
        command = [self._peer("ast-grep"), "run", "-l", "python", "-p", "$A.skipTest($$$)", self._tests()]
        return self._enter("ast-grep", Timed(command, 5))

    @property
    def _jax(self) -> Path:
        if self._given_jax is None:
            raise BenchmarkError(f"--jax must name a clone of JAX: {inputs.HOW_TO_GET_JAX}")
        return self._given_jax.resolve()

    def _tests(self) -> Path:
        export = self._folder / "jax"
        return export / "tests" if export.exists() else inputs.export_jax(self._jax, export)

    def _peer(self, name: str) -> Path:
        if found := shutil.which(name, path=self._peers):
            return Path(found).absolute()
        raise BenchmarkError(f"there is no {name} in {self._peers}: `make bench` installs it")


ROWS = (
    *("audit", "peers", "tenfold", "review", "ages", "pandas", "hook", "log"),
    *("reads", "deliveries", "burst", "stalls", "heirs", "memory"),
)


def _skipwarden(*arguments: str | Path) -> list[str | Path]:
    return [Path(sys.executable).with_name("skipwarden"), *arguments, "--format", "json"]


def _has(key: str) -> Callable[[bytes], object]:
    return lambda output: output and json.loads(output)[key]


def _figures(timed: Timed) -> str:
    return f"{timed.seconds:.2f} s, {timed.peak_mb:.0f} MB (n={timed.runs})"


def _environment(folder: Path, api_url: str) -> dict[str, str]:
    """Leave out the user's token and settings, and keep the peers' own files in the temporary folder."""
    kept = {name: os.environ[name] for name in ("PATH", "LANG", "LD_LIBRARY_PATH") if name in os.environ}
    return kept | {"HOME": str(folder), "GITHUB_API_URL": api_url}


def measure(names: list[str], jax: Path | None, pandas: Path | None, peers: Path) -> list[Row]:
    # As pip does on installing; otherwise each start could pay for compiling.
    for package in ("bot", "handlers", "templates"):
        compileall.compile_dir(ROOT / package, quiet=1)
    with TemporaryDirectory() as folder, FakeGitHub() as github:
        bench = Bench(Path(folder), jax, pandas, peers)
        reports = [getattr(bench, name)() for name in ROWS if name in names]
        take_turns(list(bench.contenders.values()), Path(folder), _environment(Path(folder), github.api_url))
    rows = [row for report in reports for row in report()]
    if ast_grep := bench.contenders.get("ast-grep"):
        rows.insert(
            0, Row("`ast-grep run -l python -p '$A.skipTest($$$)'` on JAX's `tests/`", _figures(ast_grep))
        )
    return rows


def table(rows: list[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: ""}
    lines = [f"| {row.work} | {row.measured} | {row.target} | {verdicts[row.is_met]} |" for row in rows]
    method = (
        "Seconds are CPU time, children included: the median of n runs taken in turns. "
        "The server's seconds are by the wall clock. "
        f"MB is the peak resident memory. JAX at {inputs.JAX_COMMIT[:10]}; "
        f"Python {platform.python_version()}; {platform.system()} on {platform.machine()}, "
        f"{os.cpu_count()} cores."
    )
    return "\n".join(["| Work | Measured | Target | Verdict |", "|---|---|---|---|", *lines, "", method])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.run", description=__doc__)
    add = parser.add_argument
    add("--jax", type=Path, metavar="PATH", help=f"a clone of JAX, bare or not; {inputs.HOW_TO_GET_JAX}")
    add("--pandas", type=Path, metavar="DIR", help="pandas' unpacked sdist (default: pip fetches its wheel)")
    add("--only", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help="some of: %(choices)s")
    add("--peers", type=Path, default=ROOT / ".cache/peers/bin", metavar="DIR", help="where the peers are")
    options = parser.parse_args()
    try:
        rows = measure(options.only, options.jax, options.pandas, options.peers)
    except BenchmarkError as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 2
    print(table(rows))
    return int(any(row.is_met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
