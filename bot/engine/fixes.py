"""Work out what `audit --fix` writes: the safe suggestions, applied until none is left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from bot.engine.audit import Audit, audit
from bot.engine.edits import EditError, apply_edits, overlap
from bot.engine.rescan import EditedFile
from bot.errors import UnreadableError
from bot.model import Finding, Suggestion
from bot.snapshot import Tree
from bot.table import Table
from bot.text import decode


@dataclass
class FileFix:
    path: str
    before: bytes = b""
    after: bytes = b""
    applied: list[Finding] = field(default_factory=list)
    refused: list[tuple[Finding, str]] = field(default_factory=list)
    """Each with why; its line is counted in `after`."""


def fixable(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.suggestion and finding.suggestion.is_safe]


def plan_fixes(tree: Tree, result: Audit, read: Callable[[str], bytes], *, today: date) -> list[FileFix]:
    """`read` gives a file's bytes as saved, where the tree may hold git's copy with other line ends."""
    by_path: dict[str, list[Finding]] = {}
    for finding in fixable(result.findings):
        by_path.setdefault(finding.path or "", []).append(finding)
    planner = _Planner(tree, result, today)
    fixes = []
    for path, findings in by_path.items():
        try:
            data = read(path)
            if decode(data) != decode(tree.read(path)):
                raise UnreadableError("the file on disk is not the one that was audited")
            fixes.append(planner.fix(path, data))
        except UnreadableError as error:
            fixes.append(FileFix(path, refused=[(finding, str(error)) for finding in findings]))
    return fixes


@dataclass(frozen=True)
class _Planner:
    tree: Tree
    result: Audit
    today: date

    def fix(self, path: str, data: bytes) -> FileFix:
        """Judge the file anew after each step: an edit can displace another, or make room for one."""
        fix, file = (
            FileFix(path, data, data),
            EditedFile(self.tree, path, self.result.survey.config.full_vocabulary),
        )
        found = file.scan(data)
        seen = {data}
        while findings := self._findings(found):
            fix.refused = []
            # Edits that are sound alone can be wrong together, as two that empty one block.
            for attempt in (_disjoint(findings), *([finding] for finding in findings)):
                try:
                    after = file.tidied(fix.after, apply_edits(fix.after, _edits(attempt)))
                    if after in seen:
                        raise EditError("the edit does not settle the finding")
                    found = file.checked(fix.after, after, found)
                except EditError as error:
                    fix.refused += [(attempt[0], str(error))] if len(attempt) == 1 else []
                else:
                    seen.add(after)
                    fix.after, fix.refused = after, []
                    fix.applied += attempt
                    break
            else:
                fix.refused = list(dict.fromkeys(fix.refused))
                break
        return fix

    def _findings(self, found: Table) -> list[Finding]:
        return fixable(audit(replace(self.result.survey, found=found), today=self.today).findings)


def _edits(findings: Sequence[Finding]) -> list[Suggestion]:
    return [finding.suggestion for finding in findings if finding.suggestion]


def _disjoint(findings: Sequence[Finding]) -> list[Finding]:
    chosen: list[Finding] = []
    for finding, edit in zip(findings, _edits(findings), strict=True):
        if not any(overlap(edit, other) for other in _edits(chosen)):
            chosen.append(finding)
    return chosen
