"""`skipwarden review`: collect a change, judge it, and print the review."""

import argparse
import gc
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot import limits
from bot.description_template import template_in
from bot.engine.compare import Comparison, compare
from bot.engine.review import Review, judge
from bot.errors import InputError
from bot.git import Repository
from bot.git.branches import collect_change
from bot.report.json_report import review_json
from bot.snapshot import TOO_LARGE, Tree
from bot.text import decode
from handlers.cli import output
from handlers.cli.issue_lookup import look_up_issues

if TYPE_CHECKING:
    from bot.evidence.model import Evidence, Proof

FORMATS = ("text", "json", "markdown", "sarif", "github")
_STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Collected:
    review: Review
    scope: str
    """What was compared with what, in words."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--repo", default=".", metavar="DIR", help="a git repository, which may be bare (default: here)")
    add("--base", metavar="REV", help="what the change is to be merged into (default: the default branch)")
    end = parser.add_mutually_exclusive_group()
    end.add_argument("--head", metavar="REV", help="the change's last commit (default: the working tree)")
    end.add_argument("--staged", action="store_true", help="review what is staged, for a pre-commit hook")
    add("--target-branch", metavar="NAME", help="the name of the branch to merge into (default: the base's)")
    add("--body", metavar="FILE", help="the pull request's description; - is standard input")
    add(
        "--results",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="test logs or JUnit XML, oldest first; - is standard input",
    )
    add("--draft", action="store_true", help="the change is a draft, so do not ask for results")
    output.add_format(parser, FORMATS)
    output.add_fail_on(parser)


def run(options: argparse.Namespace) -> int:
    # All that was imported lives until exit. Searching it for garbage is a tenth of a small review.
    gc.freeze()
    if [options.body, *options.results].count(_STANDARD_INPUT) > 1:
        raise InputError("standard input (-) can stand for one file only")
    collected = _collect_local(options)
    output.warn_of_problems(collected.review.comparison.config)
    _print(collected, options.format)
    return int(collected.review.fails)


def _collect_local(options: argparse.Namespace) -> Collected:
    with Repository(options.repo) as repository:
        change = collect_change(
            repository, options.base, options.head, staged=options.staged, target_branch=options.target_branch
        )
        snapshot = replace(change.snapshot, config=output.with_fail_on(change.snapshot.config, options))
        comparison = compare(snapshot)
        evidence = _read_evidence(options.body, options.results, snapshot.tip, comparison)
        issues = look_up_issues(comparison.touched, repository)
    today = datetime.now(UTC).date()
    review = judge(comparison, today=today, evidence=evidence, is_draft=options.draft, issues=issues)
    end = options.head or ("the index" if options.staged else "the working tree")
    start = f"{change.base} (merge base {change.merge_base[:10]})" if change.merge_base else "an empty tree"
    return Collected(review, f"{end} against {start}")


def _read_evidence(
    body: str | None, results: Sequence[str], target: Tree, comparison: Comparison
) -> "Evidence | None":
    if body is None and not results:
        return None
    from bot.evidence.model import Evidence, Origin, Source
    from bot.evidence.read import read_text
    from handlers.cli.results import read_file

    readings = []
    if body is not None:
        source = Source("the description", Origin.DESCRIPTION)
        readings.append(read_text(_read_description(body), source, template_in(target)))
    wanted = (*comparison.coverage.tests, *comparison.new_tests)
    readings += [read_file(path, time=order, keep=wanted) for order, path in enumerate(results, 1)]
    for reading in readings:
        if reading.source.why:
            output.warn(f"{reading.source.label} was not read in full: {reading.source.why}")
    return Evidence(tuple(readings))


def _read_description(path: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if path == _STANDARD_INPUT else Path(path).open("rb") as file:
            data = file.read(limits.SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limits.SOURCE_BYTES:
        raise InputError(f"{path} is {TOO_LARGE} for --body: give a log with --results")
    return decode(data)


def _proofs(review: Review) -> Sequence["Proof"]:
    if review.evidence is None:
        return ()
    from bot.evidence.proof import prove

    return prove(review.comparison.coverage.tests, review.evidence, review.comparison.known_tests)


def _print(collected: Collected, form: str) -> None:
    """Each format imports its own libraries, so that JSON pays for none of them."""
    review, comparison = collected.review, collected.review.comparison
    if form == "json":
        output.print_json(review_json(review, _proofs(review)))
    elif form == "sarif":
        anchor = next((change.site for change in comparison.changes), None)
        output.print_sarif(review.findings, comparison.not_analysed, anchor)
    elif form == "github":
        from bot.report.annotations import workflow_commands

        for command in workflow_commands(
            review.findings, comparison.not_analysed, comparison.config.problems
        ):
            print(command)
    elif form == "markdown":
        from bot.report.preview import preview

        print(preview(review))
    else:
        from bot.report.review_text import review_lines

        output.print_lines(review_lines(review, _proofs(review), collected.scope))
