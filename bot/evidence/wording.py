"""Phrases that the rules about evidence share. Users' text stands only in code spans."""

from collections.abc import Sequence

from bot.evidence.command import command_for
from bot.evidence.model import Origin, Proof, Source
from bot.text import join_words, quote

MAX_NAMED = 3
MAX_COMMAND = 1_000


def name_tests(tests: Sequence[str]) -> str:
    return _some([quote(test, 300) for test in tests[: MAX_NAMED + 1]], len(tests))


def _some(phrases: list[str], total: int) -> str:
    return join_words(
        phrases if total <= MAX_NAMED else [*phrases[:MAX_NAMED], f"{total - MAX_NAMED:,} more"]
    )


def where_seen(proofs: Sequence[Proof]) -> str:
    """Such as "in the description (`needs a GPU`)"."""
    places = list(dict.fromkeys(_place(proof.source) for proof in proofs if proof.source))
    details = {proof.detail for proof in proofs if not proof.stopped_early}
    detail = details.pop() if len(details) == 1 else ""
    return f"in {_some(places, len(places))}{f' ({quote(detail)})' if detail else ''}"


def _place(source: Source) -> str:
    if source.origin is Origin.DESCRIPTION:
        return "the description"
    if source.origin is Origin.COMMENT:
        return "the author's comment"
    if source.origin is Origin.CI:
        return f"CI {'artifact' if source.is_artifact else 'job'} {quote(source.label)}"
    return quote(source.label)


def how_to_show(tests: Sequence[str]) -> str:
    """The command to run, unless a code span could not hold it exactly."""
    command = command_for(tests)
    lines = command.split("\n")
    is_exact = all(line.isprintable() and "  " not in line for line in lines) and "".join(tests).isprintable()
    if not command or not is_exact or len(command) > MAX_COMMAND:
        return "Run the affected tests verbosely, and paste the output into the description or a comment."
    commands = join_words([quote(line, MAX_COMMAND) for line in lines])
    return f"Run {commands}, and paste the output into the description or a comment."
