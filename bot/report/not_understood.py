"""What looks like a skip and could not be followed: by name, with the vocabulary that would teach it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from bot.model import NotUnderstood
from bot.text import join_words, one_line, plural

_MAX_ENTRIES = 10
_TEACHABLE = re.compile(r"[\w.]{1,200}", re.ASCII)


def by_name(items: Iterable[NotUnderstood]) -> dict[str, list[NotUnderstood]]:
    """The most used come first."""
    groups = defaultdict(list)
    for item in items:
        groups[item.name].append(item)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def vocabulary_for(items: Sequence[NotUnderstood]) -> str:
    """Return lines for the config file. A value, such as a class attribute, cannot be taught."""
    uses = {name: uses[0].use for name, uses in by_name(items).items() if _TEACHABLE.fullmatch(name)}
    macros = [
        name for name, use in uses.items() if use == "macro" and "SKIP" in name and name != "GTEST_SKIP"
    ]
    skips = [
        f"    {name}: {{ use: {use}, when: unknown }}"
        for name, use in uses.items()
        if use not in ("macro", "value")
    ]
    lines = ["  skips:", *skips[:_MAX_ENTRIES]] if skips else []
    lines += [f"  gtest_skip_macros: [{', '.join(macros[:_MAX_ENTRIES])}]"] if macros else []
    return "\n".join(["vocabulary:", *lines]) if lines else ""


def other_languages(files: Mapping[str, str], adjective: str = "") -> str:
    languages = join_words([one_line(each, 40) for each in sorted(set(files.values()))[:_MAX_ENTRIES]])
    subject = plural(len(files), f"{adjective}test file")
    return f"{subject} {'is' if len(files) == 1 else 'are'} in {languages}, which Skipwarden does not read."
