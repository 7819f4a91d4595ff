"""`skipwarden review`: collect a change, judge it, and print the review."""

import argparse
import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from bot.engine.compare import compare
from bot.engine.review import Review, judge
from bot.errors import InputError
from bot.git import Repository
from bot.git.branches import collect_change
from bot.report.annotations import workflow_commands
from bot.report.json_report import review_json
from handlers.cli import output
from handlers.cli.issue_lookup import look_up_issues

FORMATS = ("text", "json", "markdown", "sarif", "github")
_STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Reviewed:
    review: Review
    scope: str
    """What was compared with what, in words."""
    source_url: str | None = None
    """Where the head's files can be seen on the web."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pull_request",
        nargs="?",
        metavar="OWNER/REPO#N",
        help="a pull request, or its URL, to read with GITHUB_TOKEN; nothing is posted (default: local work)",
    )
    add("--repo", metavar="DIR", help="a git repository, which may be bare (default: here)")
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
    add("--summary", metavar="FILE", help="also add the review to this file as Markdown, for a job summary")
    output.add_format(parser, FORMATS)
    output.add_fail_on(parser)


def run(options: argparse.Namespace) -> int:
    if [options.body, *options.results].count(_STANDARD_INPUT) > 1:
        raise InputError("standard input (-) can stand for one file only")
    reviewed = _collect_local(options) if options.pull_request is None else _collect_pull_request(options)
    output.warn_of_problems(reviewed.review.comparison.config)
    _print(reviewed, options.format)
    if options.summary:
        _append_summary(reviewed, options.summary)
    return int(reviewed.review.fails)


def _collect_local(options: argparse.Namespace) -> Reviewed:
    since, until = (os.environ.get(f"PRE_COMMIT_{side}_REF") for side in ("FROM", "TO"))
    if options.staged and since and until:
        # `pre-commit run --from-ref` and its pre-push stage ask about commits, and stage nothing.
        options.base, options.head, options.staged = options.base or since, until, False
    with Repository(options.repo or ".") as repository:
        change = collect_change(
            repository, options.base, options.head, staged=options.staged, target_branch=options.target_branch
        )
        snapshot = replace(change.snapshot, config=output.with_fail_on(change.snapshot.config, options))
        comparison = compare(snapshot)
        evidence = None
        if options.body is not None or options.results:
            from handlers.cli.evidence_files import read_evidence

            evidence = read_evidence(options.body, options.results, snapshot.tip, comparison)
        issues, own_pulls = look_up_issues(comparison.touched, repository)
    today = datetime.now(UTC).date()
    review = judge(
        comparison, today=today, evidence=evidence, is_draft=options.draft, issues=issues, own_pulls=own_pulls
    )
    end = options.head or ("the index" if options.staged else "the working tree")
    start = f"{change.base} (merge base {change.merge_base[:10]})" if change.merge_base else "an empty tree"
    # A wrong base must not pass for a clean review.
    remark = "" if snapshot.changed else ", where no file differs"
    return Reviewed(review, f"{end} against {start}{remark}")


def _collect_pull_request(options: argparse.Namespace) -> Reviewed:
    for name in ("repo", "base", "head", "staged", "target_branch"):
        if getattr(options, name):
            raise InputError(f"--{name.replace('_', '-')} is for a local review, not for a pull request")
    from handlers.cli.preview import preview_pull

    pull, review = preview_pull(options)
    scope = f"{pull.repository}#{pull.number} at {pull.head[:10]} against {pull.target_branch}"
    return Reviewed(review, scope, pull.source_url)


def _append_summary(reviewed: Reviewed, path: str) -> None:
    from bot.report.review.check import check_output

    summary = check_output(reviewed.review, reviewed.source_url).summary
    try:
        with Path(path).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"## Skipwarden\n\n{summary}\n\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _print(reviewed: Reviewed, form: str) -> None:
    """Each format imports its own libraries, so that JSON pays for none of them."""
    review, comparison = reviewed.review, reviewed.review.comparison
    if form == "json":
        output.print_json(review_json(review))
    elif form == "sarif":
        anchor = next((change.site for change in comparison.changes), None)
        output.print_sarif(review.findings, comparison.not_analysed, anchor)
    elif form == "github":
        for command in workflow_commands(
            review.findings,
            comparison.not_analysed,
            comparison.config.lasting_problems,
            review.failing_unread,
        ):
            output.write(f"{command}\n")
    elif form == "markdown":
        from bot.report.review.preview import preview

        output.print_text(f"{preview(review)}\n")
    else:
        from bot.report.review.text import review_lines

        output.print_lines(review_lines(review, review.proofs, reviewed.scope))
