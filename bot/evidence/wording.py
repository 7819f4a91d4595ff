"""Phrases that the rules about evidence share. Users' text stands only in code spans."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.evidence.model import Origin, Proof, Source
from bot.evidence.runners import command_for
from bot.model import CoverageRow, TestId
from bot.table import Table
from bot.text import join_words, quote, some
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import title_of

MAX_NAMED = 3


class Ask(NamedTuple):
    """As in a Finding: a sentence, and the shell lines that it speaks of."""

    advice: str
    command: str = ""


def name_tests(tests: Sequence[TestId]) -> str:
    """Several tests of one file name it once. Of many, one is named: the table and the command have more."""
    if len(tests) > MAX_NAMED:
        return f"{quote(str(tests[0]), 300)} and {len(tests) - 1:,} more"
    if len(tests) > 1 and all(test.names and test.path == tests[0].path for test in tests):
        names = [quote(test.short_name, 300) for test in tests]
        return f"{join_words(names)} in {quote(tests[0].path, 300)}"
    return join_words([quote(str(test), 300) for test in tests])


def where_seen(proofs: Sequence[Proof]) -> str:
    """Such as "in the description (`needs a GPU`)"."""
    places = list(dict.fromkeys(_place(proof.source) for proof in proofs if proof.source))
    details = {"" if proof.is_remark else proof.detail for proof in proofs if not proof.stopped_early}
    detail = details.pop() if len(details) == 1 else ""
    return f"in {some(places, MAX_NAMED)}{f' ({quote(detail)})' if detail else ''}"


def _place(source: Source) -> str:
    if source.origin is Origin.DESCRIPTION:
        return "the description"
    if source.origin is Origin.COMMENT:
        return "a maintainer's comment" if source.is_maintainers else "the author's comment"
    if source.origin is Origin.CI:
        return f"CI {'artifact' if source.is_artifact else 'job'} {quote(source.label)}"
    return quote(source.label)


def _on_platforms(tests: Sequence[TestId], coverage: Sequence[CoverageRow], vocabulary: Vocabulary) -> str:
    """Such as " on ROCm", where a run on any other platform would not show the change."""
    wanted = set(tests)
    rows = [row for row in coverage if row.test in wanted]
    gains = [row for row in rows if row.trend > 0 and row.before != row.after]
    platforms = dict.fromkeys(row.platform for row in gains)
    is_everywhere = "cpu" in platforms or all(
        row.platform in platforms and not row.lane.schedule for row in rows
    )
    if is_everywhere or {row.test for row in gains} != wanted:
        return ""
    titles = [title_of(p, vocabulary) if p in vocabulary.platforms else quote(p) for p in platforms]
    return f" {'as in' if gains[0].lane.schedule == 'command' else 'on'} {some(titles, MAX_NAMED)}"


def how_to_show(
    tests: Sequence[TestId],
    table: Table,
    coverage: Sequence[CoverageRow],
    vocabulary: Vocabulary,
    into: str = "the description or a comment",
) -> Ask:
    command = command_for(tests, table)
    what = "the command below" if command else "the affected tests verbosely"
    where = _on_platforms(tests, coverage, vocabulary)
    return Ask(f"Run {what}{where}, and paste the output into {into}.", command)


def how_to_overturn(
    proofs: Sequence[Proof], table: Table, coverage: Sequence[CoverageRow], vocabulary: Vocabulary
) -> Ask:
    """Asking for pasted output would be useless where CI gave the result, since that outranks it."""
    origins = {proof.source.origin for proof in proofs if proof.source}
    tests = [proof.test for proof in proofs]
    if Origin.CI in origins:
        return Ask("This stands until CI shows a pass.")
    if Origin.COMMENT in origins:  # The description counts as older than any comment.
        return how_to_show(tests, table, coverage, vocabulary, "a new comment")
    return how_to_show(tests, table, coverage, vocabulary)
