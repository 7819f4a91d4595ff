"""The platforms that tests run on, and the words for them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from bot.conditions import Condition, OnPlatform, any_of, atoms
from bot.vocabulary import Vocabulary
from bot.vocabulary.sections import Platform


def platforms_named(tag: str, vocabulary: Vocabulary) -> list[str]:
    """Return the platforms that a tag in code stands for: `gpu` is CUDA and ROCm."""
    return [name for name, entry in vocabulary.platforms.items() if tag.lower() in (name, *entry.tags)]


@lru_cache(maxsize=64)
def platforms_by_word(vocabulary: Vocabulary) -> Mapping[str, set[str]]:
    """The same for the words of English, in lower case."""
    meanings: dict[str, set[str]] = {}
    for name, entry in vocabulary.platforms.items():
        for word in (name, *entry.words):
            meanings.setdefault(word.lower(), set()).add(name)
    return meanings


def axis_of(platform: str, vocabulary: Vocabulary) -> str:
    return vocabulary.platforms.get(platform, Platform()).axis


def title_of(platform: str, vocabulary: Vocabulary) -> str:
    return vocabulary.platforms.get(platform, Platform(title=platform.upper())).title or platform


def on_any(platforms: Iterable[str], vocabulary: Vocabulary) -> Condition:
    by_axis: dict[str, set[str]] = {}
    for platform in platforms:
        by_axis.setdefault(axis_of(platform, vocabulary), set()).add(platform)
    return any_of(OnPlatform(axis, frozenset(names)) for axis, names in by_axis.items())


def axes_in(conditions: Iterable[Condition], vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Return each axis that the conditions test, with its usual platforms and any other they name."""
    axes: dict[str, list[str]] = {}
    for condition in conditions:
        for atom in atoms(condition):
            if isinstance(atom, OnPlatform):
                names = axes.get(atom.axis) or usual_platforms(atom.axis, vocabulary)
                axes[atom.axis] = names + sorted(atom.names.difference(names))
    return axes


def usual_platforms(axis: str, vocabulary: Vocabulary) -> list[str]:
    return [name for name, entry in vocabulary.platforms.items() if entry.axis == axis and not entry.rare]
