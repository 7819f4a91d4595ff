"""Proofs that a site switches tests off on more platforms than its author meant."""

import re
from collections.abc import Iterable, Mapping

from bot.analysis.coverage import skip_condition
from bot.analysis.logic import both, evaluate, on, simplify
from bot.analysis.platforms import axis_of, usual_platforms
from bot.conditions import ALWAYS, Atom, OnPlatform, VersionCheck, atoms
from bot.model import Site
from bot.vocabulary import Vocabulary

SitesByTest = Mapping[str, list[Site]]

_CAPABILITY = "compute-capability"
_WORDS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_IS_A_NEED = re.compile(
    r"\b(?:requires?|needs?|only|except|without|unless|other|all|also|even|non)\b", re.IGNORECASE
)
_BLAME = (
    r"\b(?:on|under) (?:the |some )?{0}\b(?! (?:time|memory|usage|tensors?|arrays?|offload))"
    r"|\b{0} (?:bug|compiler|backend|crash|lowering|driver|regression|does ?n[o']t|has no|lacks|fails)"
)


def blamed_platforms(site: Site, others: SitesByTest, vocabulary: Vocabulary) -> list[str]:
    """Return the one platform that an unconditional skip's reason blames, if its tests ran on others."""
    reason = site.reason or ""
    if site.guard != ALWAYS or site.effect != "skip" or site.reached_when or _IS_A_NEED.search(reason):
        return []
    words = set(re.findall(r"[a-z]+(?:32)?", reason.lower()))
    named = {word: found for word in words if (found := _platforms_called(word, vocabulary))}
    # "AMD GPU" is one platform; "CPU and GPU" are several.
    blamed = set.intersection(*map(set, named.values())) if named else set()
    if not blamed or not any(re.search(_BLAME.format(word), reason, re.IGNORECASE) for word in named):
        return []
    axis = axis_of(min(blamed), vocabulary)
    if _names_a_platform(site, axis, vocabulary):
        return []
    spared = [platform for platform in usual_platforms(axis, vocabulary) if platform not in blamed]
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


def _platforms_called(word: str, vocabulary: Vocabulary) -> list[str]:
    return [name for name, entry in vocabulary["platforms"].items() if word in entry.get("words", (name,))]


def _words_of(texts: Iterable[str]) -> set[str]:
    return {word.lower() for text in texts for word in _WORDS.findall(text)}


def _names_a_platform(site: Site, axis: str, vocabulary: Vocabulary) -> bool:
    """A file, class or test that is named after a platform is likely run on that one alone."""
    place = f"{site.path} {site.scope}"
    named = (p for word in _words_of([place]) for p in _platforms_called(word, vocabulary))
    is_vendors = axis == "device" and any(word in place.lower() for word in vocabulary["vendor_paths"])
    return is_vendors or any(axis_of(platform, vocabulary) == axis for platform in named)


def _is_for_one_vendor(site: Site, others: SitesByTest, vocabulary: Vocabulary) -> bool:
    said = f"{site.scope} {site.reason or ''}"
    beside = {other for test in site.tests[:1] for other in others.get(test, ()) if other.scope == site.scope}
    text = " ".join([site.path, said, *(other.condition or "" for other in (site, *beside))]).lower()
    names_vendor = any(
        _platforms_called(word, vocabulary) == ["cuda"] for word in _words_of([site.path, said])
    )
    return names_vendor or any(word in text for word in vocabulary["vendor_paths"])
