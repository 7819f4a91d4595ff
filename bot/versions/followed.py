"""Quantities that follow a minimum release: what they were at that release's tag."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from bot.conditions import Scale, VersionCheck, atoms
from bot.errors import NoSuchTagError, UnreadableError
from bot.model import NotAnalysed, Site
from bot.snapshot import Tagged, Tags, Tree
from bot.text import decode, join_words
from bot.versions.model import Declared, Versions, governs
from bot.versions.order import parse_release
from bot.versions.quantities import name_of, normalise, scale_of
from bot.vocabulary import Vocabulary
from bot.vocabulary.sections import Follows


def minimum_of(follows: Follows) -> str:
    return normalise(follows.minimum)


def followed_by(sites: Iterable[Site], versions: Versions, vocabulary: Vocabulary) -> dict[str, Follows]:
    """Return the quantities that these sites test, and that follow a minimum of this project."""
    wanted = {
        quantity: follows
        for quantity, entry in vocabulary.quantities.items()
        if (follows := entry.follows) and minimum_of(follows) in versions.minimums
        if not follows.project or normalise(follows.project) in versions.names
    }
    checks = (
        atom
        for site in (sites if wanted else ())
        if governs(versions, site.path)
        for atom in atoms(site.guard)
    )
    tested = {check.quantity for check in checks if isinstance(check, VersionCheck)}
    return {quantity: follows for quantity, follows in wanted.items() if quantity in tested}


def with_followed(
    versions: Versions,
    wanted: Mapping[str, Follows],
    vocabulary: Vocabulary,
    tags: Tags,
    coming: Tree | None = None,
) -> Versions:
    """Add what each quantity was at its minimum's tag. The tree `coming` stands for the next release.

    A counter is part of the release, so it is a minimum too. Anything else was only shipped beside it.
    """
    minimums, shipped = dict(versions.minimums), dict(versions.shipped)
    unknown: dict[tuple[str, str], list[str]] = defaultdict(list)
    for quantity, follows in wanted.items():
        minimum, own = versions.minimums.get(minimum_of(follows)), minimums.get(quantity)
        if not minimum or (own and not own.follows):
            continue
        scale = scale_of(quantity, vocabulary)
        is_next = bool(follows.files) and _is_next(minimum, versions)
        try:
            value = _value(follows, scale, minimum.version, tags, coming if is_next else None)
        except UnreadableError as error:
            title = name_of(quantity, vocabulary)
            unknown[minimum.path or "", str(error)].append(
                f"the date of {title}" if scale == "date" else title
            )
            continue
        release = f"{name_of(minimum_of(follows), vocabulary)} {minimum.version}"
        (minimums if scale == "counter" else shipped)[quantity] = replace(value, follows=release)
    return replace(versions, minimums=minimums, shipped=shipped, unread=(*versions.unread, *_said(unknown)))


def _is_next(minimum: Declared, versions: Versions) -> bool:
    asked, own = parse_release(minimum.version), versions.project and parse_release(versions.project.version)
    return bool(asked and own and asked.numbers >= own.numbers)


def _value(follows: Follows, scale: Scale, version: str, tags: Tags, coming: Tree | None) -> Declared:
    try:
        name, tagged = _tag(follows, version, tags)
    except NoSuchTagError:
        if coming is None:
            raise
        return _written(follows, scale, {path: coming.text(path) or "" for path in follows.files}, None)
    if not follows.files:
        return Declared(tagged.day.isoformat(), "tag", name, scale="date")
    return _written(follows, scale, {path: decode(data) for path, data in tagged.files.items()}, name)


def _tag(follows: Follows, version: str, tags: Tags) -> tuple[str, Tagged]:
    name = follows.tag.replace("{version}", version)
    try:
        return name, tags.read(name, follows.files)
    except NoSuchTagError:
        # A manifest says `>=1.2` of the release that is tagged 1.2.0.
        if version.count(".") == 1:
            with suppress(NoSuchTagError):
                return _tag(follows, f"{version}.0", tags)
        raise


def _written(follows: Follows, scale: Scale, texts: Mapping[str, str], tag: str | None) -> Declared:
    for path, text in texts.items():
        match = re.search(follows.pattern, text.replace("\r\n", "\n"), re.MULTILINE)
        found = Declared(match[match.lastindex or 0].removesuffix(".*"), scale=scale) if match else None
        if match and found and found.release:
            return replace(found, path=path, line=match.string.count("\n", 0, match.start()) + 1, tag=tag)
    where = f"at the tag {tag}" if tag else "in this tree"
    raise UnreadableError(f"no value is found in {join_words(list(follows.files), 'or')} {where}")


def _said(unknown: Mapping[tuple[str, str], list[str]]) -> Iterator[NotAnalysed]:
    """One entry for each file that declares a minimum, since reports keep no more."""
    by_path = defaultdict(list)
    for (path, why), titles in unknown.items():
        by_path[path].append(f"{why}, so it is unknown which guards on {join_words(titles, 'or')} are due")
    return (NotAnalysed(path, "; ".join(sentences)) for path, sentences in by_path.items())
