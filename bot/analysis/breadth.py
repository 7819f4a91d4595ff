"""Proofs that a site switches tests off on more platforms than its author meant."""

import re
from collections.abc import Iterable, Mapping

from bot.analysis.blame import blamed_in, platforms_called
from bot.analysis.coverage import skip_condition
from bot.analysis.logic import both, evaluate, on, simplify
from bot.analysis.platforms import axis_of, usual_platforms
from bot.conditions import ALWAYS, Atom, OnPlatform, VersionCheck, atoms
from bot.model import Site
from bot.vocabulary import Vocabulary

SitesByTest = Mapping[str, list[Site]]

_CAPABILITY = "compute-capability"
_WORDS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_ANY_GPU = OnPlatform("device", frozenset({"cuda", "rocm"}))


def blamed_platforms(site: Site, others: SitesByTest, vocabulary: Vocabulary) -> list[str]:
    """Return the one platform that an unconditional skip's reason blames, if its tests ran on others."""
    if site.guard != ALWAYS or site.effect != "skip" or site.reached_when:
        return []
    blamed = blamed_in(site.reason or "", vocabulary)
    if not blamed:
        return []
    axis = axis_of(min(blamed), vocabulary)
    spared = [platform for platform in _meant_for(site, axis, vocabulary) if platform not in blamed]
    return sorted(blamed) if any(_would_run(site, {axis: p}, others) for p in spared) else []


def drops_rocm(site: Site, others: SitesByTest, vocabulary: Vocabulary) -> bool:
    """Tell whether a check of NVIDIA's compute capability, false on AMD's cards, skips those too."""
    found = atoms(site.guard)
    if not any(map(_is_capability, found)) or OnPlatform("device", frozenset({"rocm"})) in found:
        return False
    on_rocm = simplify(site.guard, on({"device": "rocm"}))
    on_capable_cuda = both(on({"device": "cuda"}), lambda atom: True if _is_capability(atom) else None)
    if evaluate(on_rocm) is False or any(map(_is_capability, atoms(on_rocm))):
        return False
    if evaluate(site.guard, on_capable_cuda) is not False or _is_for_one_vendor(site, others, vocabulary):
        return False
    return _would_run(site, {"device": "rocm"}, others)


def _is_capability(atom: Atom) -> bool:
    return isinstance(atom, VersionCheck) and atom.quantity == _CAPABILITY


def _would_run(site: Site, platform: dict[str, str], others: SitesByTest) -> bool:
    """Tell whether, but for this site, one of its tests might run there."""

    def counts(other: Site) -> bool:
        # Of two gates in one function, the first is the one that does the harm.
        is_later_gate = other.scope == site.scope and other.line > site.line
        return other is not site and not (is_later_gate and any(map(_is_capability, atoms(other.guard))))

    return any(
        evaluate(skip_condition(test, filter(counts, others.get(test, ()))), on(platform)) is not True
        for test in site.tests
    )


def _words_of(texts: Iterable[str]) -> set[str]:
    return {word.lower() for text in texts for word in _WORDS.findall(text)}


def _meant_for(site: Site, axis: str, vocabulary: Vocabulary) -> list[str]:
    """A file, class or test that is named after some platforms is likely run on those alone."""
    place = f"{site.path} {site.scope}"
    if axis == "device" and any(word in place.lower() for word in vocabulary["vendor_paths"]):
        return []
    named = {platform for word in _words_of([place]) for platform in platforms_called(word, vocabulary)}
    return [p for p in named if axis_of(p, vocabulary) == axis] or usual_platforms(axis, vocabulary)


def _is_for_one_vendor(site: Site, others: SitesByTest, vocabulary: Vocabulary) -> bool:
    around = [site, *(other for test in site.tests[:1] for other in others.get(test, ()))]
    names = [site.path, site.scope]
    conditions = [other.condition or "" for other in around if other.scope == site.scope]
    if any(
        word in " ".join([*names, site.reason or "", *conditions]).lower()
        for word in vocabulary["vendor_paths"]
    ):
        return True
    # A reason that says CUDA shows the intent, unless the test is declared to be for any GPU.
    if not any(_ANY_GPU in atoms(other.guard) for other in around):
        names.append(site.reason or "")
    return any(platforms_called(word, vocabulary) == ["cuda"] for word in _words_of(names))
