"""The names of operating systems in guards, and those that their language never spells so."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from tree_sitter import Node

from bot.conditions import Condition, InCI
from bot.logic import evaluate
from bot.model import Flaw, FlawKind, Site
from bot.scan.braces.edits import with_text
from bot.syntax.braces import BraceSource, written_text
from bot.text import quote
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import on_system, platforms_by_word, platforms_named

_HARM = {
    True: "so this skips everywhere",
    False: "so this skips nothing",
    None: "so that part of the guard has no effect",
}


class Systems(NamedTuple):
    subject: str
    """What holds the name of the system, such as `runtime.GOOS`."""
    values: Sequence[str]
    vocabulary: Vocabulary

    def flaw(self, literal: Node, site: Site, source: BraceSource) -> Flaw:
        name, fires = written_text(literal, source), evaluate(site.guard)
        meant, mark = self._meant(name), source.text(literal)[-1]
        return Flaw(
            FlawKind.SKIPS_TOO_MUCH if fires else FlawKind.SKIPS_NOTHING,
            name,
            f"`{self.subject}` is never {quote(name)}, {_HARM[fires]}.",
            f"Write `{meant}`." if meant else "Name a system that it can be.",
            with_text(literal.byte_range, f"{mark}{meant}{mark}", source) if meant else None,
        )

    def _meant(self, name: str) -> str | None:
        vocabulary = self.vocabulary
        platforms = {*platforms_named(name, vocabulary), *platforms_by_word(vocabulary).get(name.lower(), ())}
        known = [each for each in self.values if {*platforms_named(each, vocabulary)} == platforms]
        return next(iter(known if platforms else get_close_matches(name.lower(), self.values, 1, 0.8)), None)


def flag_meaning(name: str, vocabulary: Vocabulary) -> Condition | None:
    """Take a name such as `isWindows` or `SystemUtils.IS_OS_LINUX` at its word."""
    meant = vocabulary.platform_flags.get(name.rpartition(".")[2].replace("_", "").lower())
    return None if meant is None else InCI() if meant == "ci" else on_system(meant, vocabulary)
