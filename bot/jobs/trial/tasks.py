"""A trial's work for the worker process. It imports nothing of the server's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bot.engine.audit import Survey
from bot.engine.ledger import Ledger, LedgerRow
from bot.engine.trial.choose import debt_to_try, key_of, provable_in_ci
from bot.engine.trial.lifting import lift
from bot.engine.trial.model import Tried
from bot.engine.trial.results import judge_results
from bot.evidence.model import Reading, SourceState
from bot.model import Site
from bot.report.trial.pull_request import lifted_table, verdict_table
from bot.snapshot import Tree

# Writing there takes the permission `workflows`, which we never ask for.
_WORKFLOWS = ".github/workflows/"
_STUCK = "it passed, but cannot be lifted without a skip that did not"
_ON_TARGET = "it passed only in a run that may have tested the target branch"


class Batch(NamedTuple):
    sites: list[str]
    files: dict[str, bytes]
    table: str


class Judgement(NamedTuple):
    verdicts: dict[str, str]
    files: dict[str, bytes]
    """Those of the base, with only the passing sites lifted."""
    table: str


def label_of(site: Site) -> str:
    return f"{key_of(site)}:{site.line}"


def choose_batch(tree: Tree, ledger: Ledger, turns: Mapping[str, int | None], source_url: str) -> Batch:
    """What was never tried goes first, and then what has waited longest."""
    surveyed = ledger.audit.survey
    settings = surveyed.config.trial
    rows = [
        row
        for row in debt_to_try(ledger)
        if settings.includes(row.site.path)
        and not row.site.path.lower().startswith(_WORKFLOWS)
        and turns.get(key_of(row.site), 0) is not None
    ]
    rows.sort(key=lambda row: turns.get(key_of(row.site)) or 0)
    waiting = (row.site for row in rows if provable_in_ci(row, surveyed))
    sites: list[Site] = []
    files: dict[str, bytes] = {}
    while more := list(islice(waiting, settings.batch - len(sites))):
        sites, files = _lifted(tree, surveyed, [*sites, *more])
    return Batch(list(map(label_of, sites)), files, lifted_table(sites, source_url))


def judge_batch(
    tree: Tree,
    surveyed: Survey,
    rows: Sequence[LedgerRow],
    readings: Sequence[Reading],
    sure_runs: Collection[str],
    source_url: str,
) -> Judgement:
    """`sure_runs` are the addresses of the runs whose event checks out our commit, and not the target."""
    tried = [_unless_on_target(each, sure_runs) for each in judge_results(rows, readings, surveyed, tree)]
    passing = [each.site for each in tried if each.verdict == "passes"]
    lifted, files = _lifted(tree, surveyed, passing)
    # No error: each site is refused in a pass that still lacks its file.
    stuck = set(passing).difference(lifted)
    tried = [
        replace(each, verdict="not-run", detail=_STUCK) if each.site in stuck else each for each in tried
    ]
    verdicts: dict[str, str] = {label_of(each.site): each.verdict for each in tried}
    unread = [each.source for each in readings if each.source.state is not SourceState.READ]
    return Judgement(verdicts, files, verdict_table(tried, unread, source_url))


def _unless_on_target(tried: Tried, sure_runs: Collection[str]) -> Tried:
    """With a silent skip still in place, a runner says "passed" all the same."""
    prefixes = tuple(f"{url}/" for url in sure_runs)
    is_doubtful = not any(f"{source.url}/".startswith(prefixes) for source in tried.sources)
    if tried.verdict == "passes" and tried.site.effect == "silent" and is_doubtful:
        return replace(tried, verdict="not-run", detail=_ON_TARGET)
    return tried


def _lifted(tree: Tree, surveyed: Survey, sites: Sequence[Site]) -> tuple[list[Site], dict[str, bytes]]:
    lifted = lift(tree, surveyed, sites)
    return [site for site in sites if site not in lifted.refused], {
        file.path: file.after for file in lifted.files
    }
