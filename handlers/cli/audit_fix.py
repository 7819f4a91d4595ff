"""`skipwarden audit --fix` and `--diff`."""

import sys
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from rich.text import Text

from bot.engine.audit import Audit
from bot.engine.fixes import FileFix, plan_fixes
from bot.errors import InputError
from bot.folder import read_file
from bot.git.audited import Audited
from bot.report.ledger.patch import patch_of
from bot.report.plain import printable
from bot.report.terminal import DIFF_STYLES, location, not_analysed_lines, sentence, tally
from bot.rewrite import replace_file
from bot.text import plural
from handlers.cli.output import print_lines, warn, write


class Fixed(NamedTuple):
    written: list[FileFix]
    remarks: list[str]
    """What was left alone, and last the count of what was done."""
    failures: list[str]


def apply_fixes(audited: Audited, result: Audit, today: date) -> Fixed:
    if audited.commit:
        raise InputError("--fix edits the files on disk, not a commit or a bare repository: use --diff")
    project = result.survey.versions.project
    if project and project.origin == "release":
        raise InputError("--fix with --release would remove guards that are still needed: use --diff")
    fixes, refusals = _plan(audited, result, today)
    written, failures = [], []
    for fix in fixes:
        try:
            replace_file(audited.root / fix.path, fix.before, fix.after)
            written.append(fix)
        except InputError as error:
            failures.append(str(error))
    return Fixed(written, [*refusals, f"applied {_count(written)}" if fixes else "nothing to fix"], failures)


def print_fixed(fixed: Fixed, left: Audit) -> None:
    print_lines(_fixed_lines(fixed.written, left))


def _fixed_lines(written: Sequence[FileFix], left: Audit) -> Iterator[Text]:
    for finding in (finding for fix in written for finding in fix.applied):
        label = (f"fixed[{finding.rule}]", "bold green")
        yield Text.assemble(
            location(finding.path or "", finding.line), ": ", label, ": ", sentence(finding.message)
        )
    yield from not_analysed_lines(left.survey.found.not_analysed)
    yield sentence(f"Left: {tally(left.findings)}. Without `--fix`, this command prints the ledger.", "bold")


def print_patch(audited: Audited, result: Audit, today: date) -> None:
    fixes, refusals = _plan(audited, result, today)
    show_patch(fixes)
    for remark in (*refusals, f"would apply {_count(fixes)}" if fixes else "nothing to fix"):
        warn(remark)


def show_patch(fixes: Sequence[FileFix]) -> None:
    patch = patch_of(fixes)
    if sys.stdout and sys.stdout.isatty():
        lines = patch.decode(errors="replace").split("\n")[:-1]
        print_lines(Text(printable(line.rstrip("\r")), DIFF_STYLES.get(line[:1], "")) for line in lines)
    else:
        write(patch)


def _plan(audited: Audited, result: Audit, today: date) -> tuple[list[FileFix], list[str]]:
    def read(path: str) -> bytes:
        return audited.tree.read(path) if audited.commit else read_file(audited.root / path)

    fixes = plan_fixes(audited.tree, result, read, today=today)
    refusals = [
        f"{finding.path}:{finding.line}: {finding.rule} is not fixed: {why}"
        for fix in fixes
        for finding, why in fix.refused
    ]
    return [fix for fix in fixes if fix.applied], refusals


def _count(fixes: Sequence[FileFix]) -> str:
    suggestions = sum(len(fix.applied) for fix in fixes)
    return f"{plural(suggestions, 'safe suggestion')} in {plural(len(fixes), 'file')}"
