from collections.abc import Iterator

from bot.conditions import ALWAYS, Atom, OnPlatform, VersionCheck, atoms
from bot.logic import both, evaluate, on, simplify
from bot.model import Finding, FlawKind, Site, TestId, skip_condition
from bot.reasons.culprits import culprits_in
from bot.rules.base import Example, Facts, Rule
from bot.rules.names import words_in_names
from bot.rules.slips import slip_in
from bot.table import Table
from bot.text import join_words
from bot.versions.order import point, value_at
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import axis_of, platforms_by_word, title_of, usual_platforms

_CAPABILITY = "compute-capability"
_TOOLKIT = "cuda-toolkit"
_NEWEST = 1000
_ANY_GPU = OnPlatform("device", frozenset({"cuda", "rocm"}))


def check(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if site.is_indirect or site.effect == "silent" or site.left_out_of:
            continue
        if slip := slip_in(site, facts.versions.at(site.path), facts.vocabulary):
            yield RULE.finding(site, *slip)
        elif blamed := blamed_platforms(site, facts.table, facts.vocabulary):
            titles = join_words([title_of(platform, facts.vocabulary) for platform in blamed])
            message = f"The reason names only {titles}, but the skip has no guard and applies everywhere."
            yield RULE.finding(site, message, f"Skip only on {titles}, or say why the others are affected.")
        elif drops_rocm(site, facts.table, facts.vocabulary) or toolkit_drops_rocm(site, facts):
            # No suggestion: "on CUDA and ..." would let the test run on CPU as well.
            gate = next(atom for atom in atoms(site.guard) if _is_capability(atom) or _is_toolkit(atom))
            name = "compute-capability" if _is_capability(gate) else "CUDA version"
            yield RULE.finding(
                site,
                f"The {name} check is false on every device that is not CUDA, so this also skips on ROCm.",
                "Exempt ROCm from the check or, if the test is for NVIDIA alone, restrict it to CUDA.",
            )


def blamed_platforms(site: Site, table: Table, vocabulary: Vocabulary) -> list[str]:
    """Return the one platform that an unconditional skip's reason blames, if its tests ran on others."""
    if site.guard != ALWAYS or site.effect != "skip" or site.reached_when:
        return []
    blamed = culprits_in(site.reason or "", vocabulary)
    if not blamed:
        return []
    axis = axis_of(min(blamed), vocabulary)
    spared = [platform for platform in _meant_for(site, axis, vocabulary) if platform not in blamed]
    return sorted(blamed) if any(_would_run(site, {axis: p}, table) for p in spared) else []


def drops_rocm(site: Site, table: Table, vocabulary: Vocabulary) -> bool:
    """Tell whether a check of NVIDIA's compute capability, false on AMD's cards, skips those too."""
    found = atoms(site.guard)
    if not any(map(_is_capability, found)) or OnPlatform("device", frozenset({"rocm"})) in found:
        return False
    on_rocm = simplify(site.guard, on({"device": "rocm"}))
    on_capable_cuda = both(on({"device": "cuda"}), lambda atom: True if _is_capability(atom) else None)
    if evaluate(on_rocm) is False or any(map(_is_capability, atoms(on_rocm))):
        return False
    if evaluate(site.guard, on_capable_cuda) is not False or _is_for_one_vendor(site, table, vocabulary):
        return False
    return _would_run(site, {"device": "rocm"}, table)


def toolkit_drops_rocm(site: Site, facts: Facts) -> bool:
    """Tell the same of a check of the CUDA toolkit's version, which helpers give as zero on ROCm."""
    found = atoms(site.guard)
    if not any(map(_is_toolkit, found)) or OnPlatform("device", frozenset({"rocm"})) in found:
        return False

    def fires(device: str, toolkit: int) -> bool | None:
        def version(atom: Atom) -> bool | None:
            if isinstance(atom, VersionCheck) and _is_toolkit(atom):
                return value_at(atom, point((toolkit,)))
            return None

        return evaluate(site.guard, both(on({"device": device}), version))

    return (
        (fires("rocm", 0), fires("cuda", _NEWEST)) == (True, False)
        and not _is_for_one_vendor(site, facts.table, facts.vocabulary)
        and _would_run(site, {"device": "rocm"}, facts.table)
    )


def _is_toolkit(atom: Atom) -> bool:
    return isinstance(atom, VersionCheck) and atom.quantity == _TOOLKIT


def _is_capability(atom: Atom) -> bool:
    return isinstance(atom, VersionCheck) and atom.quantity == _CAPABILITY


def _would_run(site: Site, platform: dict[str, str], table: Table) -> bool:
    """Tell whether, but for this site, one of its tests might run there."""

    def counts(other: Site) -> bool:
        # Of two gates in one function, the first is the one that does the harm.
        is_later_gate = other.scope == site.scope and other.line > site.line
        return other is not site and not (is_later_gate and any(map(_is_capability, atoms(other.guard))))

    return any(
        evaluate(skip_condition(test, filter(counts, table.skips.get(test, ()))), on(platform)) is not True
        for test in site.tests
        if _may_be_on(test, platform, table)
    )


def _may_be_on(test: TestId, platform: dict[str, str], table: Table) -> bool:
    """A registered file runs only on its lanes, which are devices."""
    lanes = table.lanes_of(test)
    if lanes is None or "device" not in platform:
        return True
    closed = {site.lane for site in table.lane_sites.get(test.file, ())}
    return any(lane.platform == platform["device"] and lane not in closed for lane in lanes)


def _meant_for(site: Site, axis: str, vocabulary: Vocabulary) -> list[str]:
    """A file, class or test that is named after some platforms is likely run on those alone."""
    place = f"{site.path} {site.scope}"
    if axis == "device" and any(word in place.lower() for word in vocabulary.vendor_paths):
        return []
    named = {
        platform
        for word in words_in_names([place])
        for platform in platforms_by_word(vocabulary).get(word, ())
    }
    return [p for p in named if axis_of(p, vocabulary) == axis] or usual_platforms(axis, vocabulary)


def _is_for_one_vendor(site: Site, table: Table, vocabulary: Vocabulary) -> bool:
    around = [site, *(other for test in site.tests[:1] for other in table.skips.get(test, ()))]
    names = [site.path, site.scope]
    conditions = [other.condition or "" for other in around if other.scope == site.scope]
    if any(
        word in " ".join([*names, site.reason or "", *conditions]).lower() for word in vocabulary.vendor_paths
    ):
        return True
    # A reason that says CUDA shows the intent, unless the test is declared to be for any GPU.
    if not any(_ANY_GPU in atoms(other.guard) for other in around):
        names.append(site.reason or "")
    return any(platforms_by_word(vocabulary).get(word) == {"cuda"} for word in words_in_names(names))


RULE = Rule(
    id="overbroad-skip",
    level="warning",
    summary="It skips more platforms or tests than meant.",
    why="Platforms that could run the test lose it, and nothing turns red to say so.",
    details=(
        "It finds a reason that blames one platform with no guard, a guard that is true by mistake, a "
        "version that the reason asks for and no guard tests, versions that are compared as strings, a CUDA "
        "capability or version gate that also drops ROCm, a list in lit's `config.unsupported`, and a lit "
        "feature that nothing defines. It is silent where another skip, or the name of the file or test, "
        "already confines the test to one platform or vendor."
    ),
    examples=(
        Example(
            "One platform's fault, skipped on all",
            {
                "tests/test_paths.py": """
                     import pytest

                    +@pytest.mark.skip(reason="hangs on macOS, see #21")
                     def test_watch(tmp_path):
                         assert tmp_path.exists()
                """
            },
        ),
        Example(
            "A guard that matches the reason",
            {
                "tests/test_paths.py": """
                     import sys
                     import pytest

                    +@pytest.mark.skipif(sys.platform == "darwin", reason="hangs on macOS, see #21")
                     def test_watch(tmp_path):
                         assert tmp_path.exists()
                """
            },
            fires=False,
        ),
    ),
    check=check,
    reports=FlawKind.SKIPS_TOO_MUCH,
)
