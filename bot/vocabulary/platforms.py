"""The platforms that tests run on, and the words for them."""

from collections.abc import Iterable

from bot.conditions import Condition, OnPlatform, any_of, atoms
from bot.vocabulary import Vocabulary

_DEFAULT_AXIS = "device"


def platforms_named(word: str, vocabulary: Vocabulary) -> list[str]:
    """Return the platforms that a tag in code stands for: `gpu` is CUDA and ROCm."""
    word = word.lower()
    return [
        name
        for name, entry in vocabulary["platforms"].items()
        if word == name or word in entry.get("tags", ())
    ]


def axis_of(platform: str, vocabulary: Vocabulary) -> str:
    return str(vocabulary["platforms"].get(platform, {}).get("axis", _DEFAULT_AXIS))


def title_of(platform: str, vocabulary: Vocabulary) -> str:
    return str(vocabulary["platforms"].get(platform, {}).get("title", platform))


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
    return [
        name
        for name, entry in vocabulary["platforms"].items()
        if entry.get("axis", _DEFAULT_AXIS) == axis and not entry.get("rare")
    ]
