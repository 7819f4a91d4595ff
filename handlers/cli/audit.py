"""`skipwarden audit`: the ledger of a tree's skips, and the safe fixes."""

import argparse
import re
from datetime import UTC, date, datetime

from bot.config.model import Config
from bot.config_file.parse import config_in
from bot.engine.audit import Audit, Survey, audit, survey
from bot.engine.filters import CLASSES, narrow, platform_meant
from bot.engine.ledger import Ages, Filter, Ledger, build_ledger
from bot.errors import InputError
from bot.evidence.model import Evidence
from bot.git.audited import Audited, collect_tree
from bot.model import TestId
from bot.text import plural
from handlers.cli import output
from handlers.cli.classes import classes_in
from handlers.cli.issue_lookup import look_up_issues
from handlers.cli.trial_file import read_trial, with_verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="DIR", help="a repository, a folder in one, or any folder"
    )
    parser.add_argument("--rev", help="read this commit (default: the files on disk)")
    parser.add_argument("--ages", action="store_true", help="date each skip from git history")
    parser.add_argument("--release", metavar="VERSION", type=_version, help="what is due if this ships")
    parser.add_argument("--trial", metavar="FILE", help="show the verdicts of `trial --format json`")
    parser.add_argument(
        "--minimum",
        metavar="NAME=VERSION",
        type=_minimum,
        action="append",
        default=[],
        help="what is due if this minimum is raised, as in numpy=2.1; repeatable",
    )
    parser.add_argument(
        "--results",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="test logs or JUnit XML: an expected failure that passes there is due; - is standard input",
    )
    parser.add_argument("--all", action="store_true", help="in text, list every permanent gate too")
    only = parser.add_argument_group("list only")
    only.add_argument(
        "--platform",
        action="append",
        metavar="NAME",
        help="what is switched off on this platform, such as rocm",
    )
    only.add_argument(
        "--runs-on",
        action="append",
        metavar="NAME",
        help="with --platform: and runs on this one, such as cuda",
    )
    only.add_argument(
        "--class",
        dest="classes",
        metavar="CLASS",
        type=classes_in,
        action="extend",
        help=f"any of these, with commas between: {', '.join(CLASSES)}",
    )
    only.add_argument(
        "--test",
        metavar="TEST",
        action="append",
        help="what stands over this test, class or file; repeatable",
    )
    parser.add_argument("--fix", action="store_true", help="apply the safe suggestions to the files on disk")
    parser.add_argument(
        "--diff", action="store_true", help="print what --fix would change, and write nothing"
    )
    output.add_format(parser, ("text", "json", "sarif", "csv", "html"))
    output.add_fail_on(parser)


def run(options: argparse.Namespace) -> int:
    if options.diff and options.format != "text":
        raise InputError(f"--diff prints a patch, so it cannot be used with --format {options.format}")
    if len(options.platform or ()) > 1 or len(options.runs_on or ()) > 1:
        raise InputError("each of --platform and --runs-on takes one platform")
    if options.runs_on and not options.platform:
        raise InputError("--runs-on needs --platform, as in `--platform rocm --runs-on cuda`")
    today = datetime.now(UTC).date()
    if options.fix or options.diff:
        if options.platform or options.classes or options.test:
            raise InputError("--fix and --diff take no filter: name a folder to narrow them")
        if options.trial is not None:
            raise InputError("--fix and --diff take no --trial: `skipwarden trial --fix` removes what passed")
        if options.results:
            raise InputError("--fix and --diff take no --results: one run's pass makes no edit safe")
        if options.minimum and not options.diff:
            raise InputError("--fix with --minimum would remove guards that are still needed: use --diff")
        return _fix(options, today)
    ledger = _read_ledger(options, today)
    _print(ledger, options)
    return _status(ledger.audit)


def _status(result: Audit) -> int:
    if result.fails_on_unread:
        output.warn("`fail_on_unread` is set, and something was not analysed or not understood")
    return int(result.fails)


def _fix(options: argparse.Namespace, today: date) -> int:
    from handlers.cli.audit_fix import apply_fixes, print_fixed, print_patch

    with collect_tree(options.folder, options.rev) as audited:
        result = audit(_survey(audited, options), today=today, release=options.release)
        if options.diff:
            output.warn_of_problems(result.survey.config)
            _warn_of_unread(result)
            print_patch(audited, result, today)
            return _status(result)
        fixed = apply_fixes(audited, result, today)
    try:
        ledger = _read_ledger(options, today)
        if options.format == "text":
            print_fixed(fixed, ledger.audit)
        else:
            _print(ledger, options)
    finally:
        # Last, where it is seen, and even if the rest cannot be printed: files have changed.
        for remark in fixed.remarks:
            output.warn(remark)
    if fixed.failures:
        raise InputError("; ".join(fixed.failures))
    return _status(ledger.audit)


def _read_ledger(options: argparse.Namespace, today: date) -> Ledger:
    tried = None if options.trial is None else read_trial(options.trial)
    with collect_tree(options.folder, options.rev) as audited:
        surveyed = _survey(audited, options)
        output.warn_of_problems(surveyed.config)
        wanted = _filter(options, audited, surveyed)
        sites = (*surveyed.found.sites, *surveyed.found.definitions)
        issues, own_pulls = look_up_issues(sites, audited.repository)
        result = audit(
            surveyed,
            today=today,
            issues=issues,
            release=options.release,
            own_pulls=own_pulls,
            evidence=_evidence(options, surveyed),
        )
        ledger = build_ledger(result, today=today, issues=issues, origin=audited.origin)
        ledger = narrow(with_verdicts(ledger, tried) if tried else ledger, wanted)
        return ledger.dated(_ages(audited, ledger, today)) if options.ages else ledger


def _evidence(options: argparse.Namespace, surveyed: Survey) -> Evidence | None:
    if not options.results:
        return None
    from handlers.cli.evidence_files import read_expected_failures

    return read_expected_failures(options.results, surveyed.found)


def _filter(options: argparse.Namespace, audited: Audited, surveyed: Survey) -> Filter:
    platform, runs_on = (
        platform_meant(typed[0], surveyed) if typed else None for typed in (options.platform, options.runs_on)
    )
    if platform and platform == runs_on:
        raise InputError("--platform and --runs-on name the same platform")
    tests: list[TestId] = []
    for typed in options.test or ():
        from bot.engine.lookup import look_up
        from bot.report.why.answers import how_it_was_taken

        found = look_up(typed, surveyed.found, audited.tree)
        tests += found.tests
        if remark := how_it_was_taken(found):
            output.warn(remark)
    return Filter(platform, runs_on, tuple(options.classes or ()), tuple(dict.fromkeys(tests)))


def _version(text: str) -> str:
    from packaging.version import InvalidVersion, Version

    try:
        return str(Version(text))
    except InvalidVersion:
        raise argparse.ArgumentTypeError(f"'{text}' is not a version such as 1.4.0") from None


def _minimum(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"\s*(\w[\w.-]*)\s*[>=]?=\s*[vV]?(\S+)\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VERSION, as in numpy=2.1")
    return match[1], match[2]


def _survey(audited: Audited, options: argparse.Namespace) -> Survey:
    config = output.with_fail_on(config_in(audited.tree) or Config(), options)
    return survey(
        audited.tree,
        config,
        folder=audited.folder,
        branch=audited.branch,
        tags=audited.tags,
        minimums=dict(options.minimum),
    )


def _ages(audited: Audited, ledger: Ledger, today: date) -> Ages:
    from bot.git.ages import read_ages

    sites = [entry.site for entry in ledger.entries]
    with output.progress_bar() as progress:
        task = progress.add_task("Dating skips", total=len(sites))
        return read_ages(
            audited.repository,
            audited.commit,
            sites,
            today=today,
            advance=lambda n: progress.advance(task, n),
        )


def _print(ledger: Ledger, options: argparse.Namespace) -> None:
    if options.format == "text":
        from bot.report.ledger.text_report import ledger_lines

        output.print_lines(ledger_lines(ledger, all_gates=options.all))
        return
    if ledger.ages and ledger.ages.why_unknown:
        output.warn(f"{'some ' if ledger.ages.since else ''}ages are unknown: {ledger.ages.why_unknown}")
    if options.format != "json" and (count := sum(not gap.sites for gap in ledger.gaps)):
        output.warn(
            f"no row stands for the {plural(count, 'test')} not registered there: see --format text or json"
        )
    if options.format == "json":
        from bot.report.ledger.json_report import ledger_json

        output.print_json(ledger_json(ledger))
    elif options.format == "sarif":
        output.print_sarif(ledger.audit.findings, ledger.audit.survey.found.not_analysed)
    elif options.format == "html":
        from bot.report.ledger.html_report import ledger_html

        output.write(ledger_html(ledger))
    else:
        from bot.report.ledger.csv_report import ledger_csv

        output.write(ledger_csv(ledger))
        _warn_of_unread(ledger.audit)


def _warn_of_unread(result: Audit) -> None:
    """For the formats that have no place for it."""
    for file in result.survey.found.not_analysed:
        output.warn(f"{file.path} was not analysed: {file.why}")
