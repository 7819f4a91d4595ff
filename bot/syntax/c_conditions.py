"""Spell conditions with `&&`, `||` and `!`, as C and many other languages do."""

from bot.conditions import When


def outside_brackets(text: str) -> str:
    kept, depth = [], 0
    for character in text:
        depth += character in "({"
        kept += [] if depth else [character]
        depth -= character in ")}"
    return "".join(kept)


def is_disjunction(term: str) -> bool:
    return "||" in outside_brackets(term)


def spell(when: When) -> str:
    return when.spell(" && ", is_disjunction) or ""
