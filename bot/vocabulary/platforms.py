"""The platforms that tests run on, and the words for them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache

from bot.conditions import Condition, OnPlatform, Unknown, all_of, any_of, atoms
from bot.logic import Knowledge, on
from bot.model import Lane
from bot.vocabulary import Vocabulary
from bot.vocabulary.sections import Platform


def platforms_named(tag: str, vocabulary: Vocabulary) -> list[str]:
    """Return the platforms that a tag in code stands for: `gpu` is CUDA and ROCm."""
    tag = tag.lower()
    return [name for name, entry in vocabulary.platforms.items() if tag == name or tag in entry.tags]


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


def on_system(name: str, vocabulary: Vocabulary) -> Condition:
    """True on an operating system as code names it. Those that the vocabulary lacks share one column."""
    if known := [each for each in platforms_named(name, vocabulary) if axis_of(each, vocabulary) == "os"]:
        return on_any(known, vocabulary)
    return all_of([OnPlatform("os", frozenset({"other-os"})), Unknown(name)])


def on_unix(vocabulary: Vocabulary) -> Condition:
    return any_of([on_system("posix", vocabulary), on_system("unix", vocabulary)])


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


def devices_for(imports: Set[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return the devices that a file with these top-level imports is taken to be run on."""
    if imports.isdisjoint(vocabulary.device_libraries):
        return ()
    libraries = {name: vocabulary.platforms[name].libraries for name in usual_platforms("device", vocabulary)}
    return tuple(name for name, needed in libraries.items() if not needed or not imports.isdisjoint(needed))


def listed_platforms(
    conditions: Sequence[Condition], devices: Sequence[str], vocabulary: Vocabulary
) -> dict[str, list[str]]:
    """Like `axes_in`, less the platforms such as TPU that neither a guard nor an import gives a sign of."""
    tested = (atom for condition in conditions for atom in atoms(condition) if isinstance(atom, OnPlatform))
    signs = {*devices, *(name for atom in tested for name in atom.names)}
    return {
        axis: [name for name in names if name in signs or not vocabulary.platforms[name].libraries]
        for axis, names in axes_in(conditions, vocabulary).items()
    }


def on_platform(platform: str, vocabulary: Vocabulary) -> Knowledge:
    """A backend that the vocabulary lacks may be a kind of one that it has, so guards on those stay open."""
    here = on({axis_of(platform, vocabulary): platform})
    return here if platform in vocabulary.platforms else lambda atom: here(atom) or None


def lane_title(lane: Lane, vocabulary: Vocabulary, among: Iterable[Lane] = ()) -> str:
    """Pull requests go without saying, unless the platform has another lane `among` those shown."""
    if lane.schedule == "command":
        return lane.platform
    title = title_of(lane.platform, vocabulary)
    if lane.schedule == "pull-request":
        has_twin = any(other.platform == lane.platform and other != lane for other in among)
        return f"{title} (pull requests)" if has_twin else title
    return f"{title} ({lane.schedule})" if lane.schedule else title
