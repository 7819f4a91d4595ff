"""`skipwarden audit --fix` and `--diff`."""

import sys
from collections.abc import Sequence
from datetime import date

from bot.engine.audit import Audit
from bot.engine.fixes import FileFix, plan_fixes
from bot.errors import InputError
from bot.folder import read_file
from bot.git.audited import Audited
from bot.report.ledger.patch import patch_lines
from bot.rewrite import replace_file
from bot.text import plural
from handlers.cli.output import print_lines, warn


def apply_fixes(audited: Audited, result: Audit, today: date) -> None:
    if audited.commit:
        raise InputError("--fix edits the files on disk, not a commit or a bare repository: use --diff")
    project = result.survey.versions.project
    if project and project.origin == "release":
        raise InputError("--fix with --release would remove guards that are still needed: use --diff")
    written, failures = [], []
    for fix in _plan(audited, result, today):
        try:
            replace_file(audited.root / fix.path, fix.before, fix.after)
            written.append(fix)
        except InputError as error:
            failures.append(str(error))
    warn(f"applied {_count(written)}" if written or failures else "nothing to fix")
    if failures:
        raise InputError("; ".join(failures))


def print_patch(audited: Audited, result: Audit, today: date) -> None:
    fixes = _plan(audited, result, today)
    if sys.stdout.isatty():
        from rich.text import Text

        from bot.report.terminal import DIFF_STYLES, printable

        lines = b"".join(patch_lines(fixes)).decode(errors="replace").split("\n")[:-1]
        print_lines(Text(printable(line.rstrip("\r")), DIFF_STYLES.get(line[:1], "")) for line in lines)
    else:
        sys.stdout.buffer.writelines(patch_lines(fixes))
    warn(f"would apply {_count(fixes)}" if fixes else "nothing to fix")


def _plan(audited: Audited, result: Audit, today: date) -> list[FileFix]:
    def read(path: str) -> bytes:
        return audited.tree.read(path) if audited.commit else read_file(audited.root / path)

    fixes = plan_fixes(audited.tree, result, read, today=today)
    for finding, why in (refusal for fix in fixes for refusal in fix.refused):
        warn(f"{finding.path}:{finding.line}: {finding.rule} is not fixed: {why}")
    return [fix for fix in fixes if fix.applied]


def _count(fixes: Sequence[FileFix]) -> str:
    suggestions = sum(len(fix.applied) for fix in fixes)
    return f"{plural(suggestions, 'safe suggestion')} in {plural(len(fixes), 'file')}"
