"""`skipwarden trial`: lift the debt, and find the skipped tests that pass by now."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.model import Config
from bot.config_file.parse import config_in
from bot.engine.audit import audit, survey
from bot.engine.filters import narrow, platform_meant
from bot.engine.fixes import FileFix
from bot.engine.ledger import Filter, LedgerRow, build_ledger
from bot.engine.trial.choose import debt_to_try
from bot.engine.trial.lifting import Lifted, lift
from bot.engine.trial.model import Tried
from bot.engine.trial.results import judge_results
from bot.errors import InputError, UnreadableError
from bot.evidence.model import Reading, SourceState
from bot.evidence.runners import RUNNERS
from bot.evidence.selections import UserCommand
from bot.folder import read_file
from bot.git.audited import Audited, collect_tree
from bot.git.repository import Repository
from bot.jobs.local_trial.batches import Batches
from bot.jobs.local_trial.checkout import Workbench
from bot.jobs.local_trial.rounds import Rounds
from bot.model import Site
from bot.reasons.debt import DEBT_CAUSES
from bot.report.plain import printable
from bot.report.trial.json_report import trial_json
from bot.report.trial.text_report import trial_lines
from bot.rewrite import replace_file
from bot.text import plural, some
from bot.vocabulary.platforms import platforms_named
from handlers.cli import output, results
from handlers.cli.audit_fix import show_patch
from handlers.cli.classes import classes_in
from handlers.cli.trial_places import TrialPlaces, is_under

_REPEAT = 3
_OUTSIDE = "a patch from this folder cannot reach the file, so start in the root"
_WAYS = "a command after `--`, as in `skipwarden trial tests -- python -m pytest`, or --diff, or --results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [PATH ...] [options] (-- COMMAND ... | --diff | --results FILE ...)"
    parser.epilog = (
        "COMMAND runs your tests, as `python -m pytest` does. Their names go at its end, or for `{}`."
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a folder, a file or FILE:LINE (default: this folder)")
    add(
        "--repeat",
        type=_count,
        metavar="N",
        help=f"runs that must pass (default: {_REPEAT}; 1 with --results)",
    )
    add(
        "--timeout", type=_seconds, default=300, metavar="SECONDS", help="for one test (default: %(default)s)"
    )
    add("--fix", action="store_true", help="remove the skips that pass")
    add("--diff", action="store_true", help="print the patch that lifts the debt, and run nothing")
    add(
        "--results",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="judge the logs of a run with that patch",
    )
    add("--baseline", metavar="FILE", help="with --results: a log from the same machine without the patch")
    add = parser.add_argument_group("try only").add_argument
    add("--platform", metavar="NAME", help="what is switched off on this platform, where the tests will run")
    causes = f"any of these, with commas between: due, {', '.join(DEBT_CAUSES)}"
    add("--class", "--cause", dest="classes", type=classes_in, action="extend", metavar="CLASS", help=causes)
    add("--limit", type=_count, metavar="N", help="the first N sites that can be lifted")
    output.add_format(parser, ("text", "json"))
    output.add_fail_on(parser)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds above 0")
    return float(text)


def _check(options: argparse.Namespace) -> None:
    if sum(map(bool, (options.command, options.diff, options.results))) != 1:
        raise InputError(f"a trial takes one of these: {_WAYS}")
    if options.diff and (options.fix or options.format != "text"):
        raise InputError("--diff only prints a patch, so it takes neither --fix nor --format")
    if options.baseline and not options.results:
        raise InputError("--baseline goes with --results")
    if gates := set(options.classes or ()).difference(("due", "debt", *DEBT_CAUSES)):
        raise InputError(f"a trial lifts only debt, and '{min(gates)}' is a class of gates")


def run(options: argparse.Namespace) -> int:
    _check(options)
    with ExitStack() as stack:
        repository, bench = Repository.find("."), None
        if repository and not stack.enter_context(repository).is_bare:
            bench = Workbench(repository, output.warn)
            if options.command or options.fix or bench.is_interrupted:
                stack.enter_context(bench.held())
        elif options.command or options.fix:
            raise InputError("a trial edits files, so it needs a git checkout: use --diff and --results here")
        audited = stack.enter_context(collect_tree("."))
        # The patch may still be applied when its logs are judged.
        is_committed = options.results and audited.origin.commit and not audited.commit
        trial = _Trial(stack.enter_context(collect_tree(".", "HEAD")) if is_committed else audited, options)
        if options.diff:
            trial.print_patch()
            return 0
        if bench and options.command:
            _refuse_edited(trial.lifted.files, audited)
        tried = trial.run(bench) if bench and options.command else trial.judge()
        return trial.finish(sorted(tried, key=lambda each: (each.site.path, each.site.line)), audited)


def _refuse_edited(files: Sequence[FileFix], on_disk: Audited) -> None:
    if edited := sorted(on_disk.origin.edited.intersection(file.path for file in files)):
        raise InputError(
            f"a trial does not touch a file with uncommitted changes: commit or stash {some(edited, 5)}"
        )


# In `cargo test` the word is no folder.
_TAKE_A_TASK = frozenset(
    {"go", "cargo", "cross", "mvn", "mvnw", "gradle", "gradlew", "playwright", "npm", "pnpm", "yarn", "make"}
)


def _tests_named_by(command: Sequence[str], rows: Sequence[LedgerRow]) -> str | None:
    """Find the `tests` of `pytest tests`. A word after an option may be that option's value."""
    paths = {f"{test.path}/" for row in rows for test in row.site.tests}
    words = (word for before, word in pairwise(command) if not before.startswith("--"))
    if not _TAKE_A_TASK.isdisjoint(Path(word).stem for word in command):
        words = (word for word in words if word != "test")
    return next((w for w in words if any(path.startswith(f"{w.rstrip('/')}/") for path in paths)), None)


class _Trial:
    def __init__(self, audited: Audited, options: argparse.Namespace) -> None:
        self._audited, self._options = audited, options
        self._is_interrupted = False
        places = TrialPlaces(options.paths, audited)
        config = output.with_fail_on(config_in(audited.tree) or Config(), options)
        output.warn_of_problems(config)
        self._surveyed = surveyed = survey(audited.tree, config, branch=audited.branch, tags=audited.tags)
        self._platform = platform_meant(options.platform, surveyed) if options.platform else None
        today = datetime.now(UTC).date()
        ledger = build_ledger(audit(surveyed, today=today), today=today)
        ledger = narrow(ledger, Filter(self._platform, classes=tuple(options.classes or ())))
        rows = [row for row in debt_to_try(ledger) if places.hold(row.site)]
        if missed := places.lines_without([row.site for row in rows]):
            said = f"there is no debt to try at {some(missed, 5)}"
            if len(missed) == len(options.paths):
                raise InputError(said)
            output.warn(said)
        self._untried = list(self._of_other_runners(rows))
        # `git apply` in a subfolder takes no file from outside it.
        apart = [] if options.command else [row.site for row in rows if places.is_out_of_reach(row.site)]
        self._untried += (Tried(site, "not-run", _OUTSIDE) for site in apart)
        if apart and options.diff:
            output.warn(f"{some(sorted({site.path for site in apart}), 5)} is left out: {_OUTSIDE}")
        self._as_read: dict[str, bytes] = {}
        others = {each.site for each in self._untried}
        self._choose([row for row in rows if row.site not in others])

    def _of_other_runners(self, rows: Sequence[LedgerRow]) -> Iterator[Tried]:
        command = UserCommand(self._options.command, "", "")
        named = {name for name, runner in RUNNERS.items() if command.names(runner.programs)}
        for site in (row.site for row in rows if named and row.site.tests):
            if site.tests[0].runner not in named:
                yield Tried(site, "not-run", f"this command does not run {site.tests[0].runner} tests")

    def _choose(self, rows: Sequence[LedgerRow]) -> None:
        self.lifted = self._lift(row.site for row in rows)
        self._rows = [row for row in rows if row.site not in self.lifted.refused]
        self._untried += self.lifted.untried
        if self._options.limit:
            self._rows, self._untried = self._rows[: self._options.limit], []
            self.lifted = self._lift(row.site for row in self._rows)

    def _lift(self, sites: Iterable[Site]) -> Lifted:
        audited = self._audited
        return lift(audited.tree, self._surveyed, sites, None if audited.commit else self._read_unchanged)

    def _read_unchanged(self, path: str) -> bytes:
        data = read_file(self._audited.root / path)
        if self._as_read.setdefault(path, data) != data:
            raise UnreadableError("the file was edited during the trial")
        return data

    def print_patch(self) -> None:
        show_patch(self.lifted.files)
        if any(not is_under(file.path, self._audited.folder) for file in self.lifted.files):
            output.warn("the patch reaches outside this folder, so apply it in the root")
        left = f", and leaves {len(self._untried):,} that it cannot try" if self._untried else ""
        output.warn(f"the patch lifts {plural(len(self._rows), 'site')}{left}")

    def run(self, bench: Workbench) -> list[Tried]:
        options, surveyed, tried = self._options, self._surveyed, []
        if named := _tests_named_by(options.command, self._rows):
            output.warn(f"the command names {named}, so each run may take all its tests: put it before `--`")
        tree = self._audited.tree
        here = platforms_named(sys.platform, surveyed.config.full_vocabulary)
        platforms = frozenset(filter(None, [*here, self._platform]))
        with TemporaryDirectory(prefix="skipwarden-") as scratch, output.progress_bar() as progress:
            task = progress.add_task("", total=len(self._rows))
            batches = Batches(
                UserCommand(options.command, self._audited.folder, scratch),
                surveyed.found,
                tree,
                options.timeout,
            )

            def on_file(path: str) -> None:
                progress.update(task, description=printable(path))

            rounds = Rounds(
                surveyed, tree, bench, batches, self._lift, options.repeat or _REPEAT, platforms, on_file
            )
            try:
                with closing(rounds.run(self._rows)) as verdicts:
                    for each in verdicts:
                        tried.append(each)
                        progress.advance(task)
            except KeyboardInterrupt:  # An hour's verdicts are still worth printing.
                self._is_interrupted = True
                left = {row.site for row in self._rows}.difference(each.site for each in tried)
                tried += (Tried(site, "not-run", "the trial was interrupted") for site in left)
        if batches.last_line is not None and not (batches.has_results or self._is_interrupted):
            raise InputError(
                f"the command reported no test; its output ends: {batches.last_line or 'nothing'}"
            )
        return [*tried, *self._untried]

    def judge(self) -> list[Tried]:
        options = self._options
        baseline = _read(options.baseline) if options.baseline else None
        readings = [_read(path) for path in options.results]
        tried = judge_results(
            self._rows,
            readings,
            self._surveyed,
            self._audited.tree,
            repeat=options.repeat or 1,
            platform=self._platform,
            baseline=baseline,
        )
        return [*tried, *self._untried]

    def finish(self, tried: Sequence[Tried], on_disk: Audited) -> int:
        passing = [each.site for each in tried if each.verdict == "passes"]
        removed: set[Site] = set()
        try:
            if self._is_interrupted:
                raise KeyboardInterrupt
            if self._options.fix:
                self._remove(passing, on_disk, removed)
        finally:  # A file that cannot be written must not cost the verdicts.
            table = self._surveyed.found
            if self._options.format == "json":
                output.print_json(trial_json(tried, removed, table))
            else:
                output.print_lines(trial_lines(tried, removed, table))
        # A skip that could go counts as a note.
        return int(self._surveyed.config.fail_on == "note" and len(passing) > len(removed))

    def _remove(self, passing: Sequence[Site], on_disk: Audited, removed: set[Site]) -> None:
        _refuse_edited(self._lift(passing).files, on_disk)
        lifted = lift(self._audited.tree, self._surveyed, passing, self._read_unchanged)
        for site, why in lifted.refused.items():
            output.warn(f"{site.path}:{site.line} is not removed: {why}")
        for file in lifted.files:
            replace_file(on_disk.root / file.path, file.before, file.after)
            removed.update(site for site in passing if site.path == file.path and site not in lifted.refused)


def _read(path: str) -> Reading:
    reading = results.read_file(path)
    if reading.source.state is not SourceState.READ:
        raise InputError(f"cannot read {reading.source.label}: {reading.source.why}")
    if not (reading.runs or reading.tests):
        output.warn(f"{reading.source.label} holds no results that Skipwarden can read")
    return reading
