"""Guards that are true by a slip of the pen, and so skip more than was meant."""

import re
from typing import NamedTuple

from bot.conditions import ALWAYS, Unknown, signed_atoms
from bot.logic import evaluate
from bot.model import Site, Suggestion
from bot.reasons.mentions import claim_about, mentions_in
from bot.rules.uncalled import call_it, uncalled_name
from bot.text import quote
from bot.versions.floors import misordered
from bot.versions.model import Versions, governs
from bot.versions.order import TextCheck
from bot.versions.quantities import name_of, scale_of, spell, words_for
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import platforms_named

_OR_A_STRING = re.compile(r"\bor '\w+'(?=$|\)| or )")
_A_CONDITION = re.compile(r"\{(?:not [\w.()]+|[\w.()]+ (?:[=!<>]=|[<>]) (?:[\w.']+|\([\d, ]+\)))\}")
_EMPTY_SKIPIF = re.compile(r"\bskipif(?:\(\s*\)|(?!\s*[(\w]))")
# A plain variable is nearly always a parameter of the test, unless its name says that it holds a probe.
_PARAMETER = re.compile(
    r"(?!.*(?:ver|old|new|skip|support|avail|ha(?:s|ve)_|miss|need|requir|fail|\d))[a-z_]+"
)


class Slip(NamedTuple):
    message: str
    advice: str
    suggestion: Suggestion | None = None


def slip_in(site: Site, versions: Versions, vocabulary: Vocabulary) -> Slip | None:
    if name := uncalled_name(site, widens=True):
        effect = "this skips everywhere" if evaluate(site.guard) else "it narrows this skip on no platform"
        message = f"{quote(name)} is a function and is never called. It is always true, so {effect}."
        return Slip(message, "Call it.", call_it(site, name))
    if slip := _untested_version(site, versions, vocabulary):
        return slip
    if site.guard != ALWAYS:
        return _compared_as_text(site, versions, vocabulary)
    if bare := _OR_A_STRING.search(site.condition or ""):
        message = f"{quote(bare[0])} compares nothing. A string is always true, so this skips everywhere."
        return Slip(message, "Test `in (a, b)` instead.")
    if site.form.takes_only_a_reason and _A_CONDITION.fullmatch(site.reason or ""):
        message = f"{quote(site.kind)} takes a reason and no condition, so this skips everywhere."
        return Slip(message, "Use `skipif` or `skipIf`, with the condition and a reason.")
    if site.kind == "pytest.mark.skipif" and site.lacks_reason and _EMPTY_SKIPIF.search(site.source):
        message = "This `skipif` has no condition, so it skips everywhere."
        return Slip(message, "Give it a condition and a reason.")
    return _misspelt_platform(site, vocabulary)


def _misspelt_platform(site: Site, vocabulary: Vocabulary) -> Slip | None:
    condition = site.condition or ""
    for value, spellings in vocabulary.platform_spellings.items():
        for tag in re.findall(r"'(\w+)'", condition) if value in condition else ():
            named = set(platforms_named(tag, vocabulary))
            meant = [each for each in spellings if named.intersection(platforms_named(each, vocabulary))]
            if meant and tag not in spellings:
                message = f"{quote(value)} is never {quote(tag)} on Python 3, so this skips everywhere."
                return Slip(message, f"Compare it with {quote(meant[0])}.")
    return None


def _untested_version(site: Site, versions: Versions, vocabulary: Vocabulary) -> Slip | None:
    """Catch "requires NumPy 2" on a skip that no version of NumPy ends."""
    guard = site.guard
    # A bare call may end a search that has tested the versions.
    is_outright = guard == ALWAYS and site.source.lstrip().startswith("@")
    is_plain = is_outright or (isinstance(guard, Unknown) and _PARAMETER.fullmatch(guard.text))
    if not is_plain or site.effect != "skip" or site.reached_when or not site.tests:
        return None
    for mention in mentions_in(site.reason or ""):
        for quantity in (*vocabulary.quantities, *versions.minimums):
            claim = claim_about(mention, words_for(quantity, vocabulary))
            if not claim or claim.stance != "needs" or claim.direction not in (">=", ">") or mention.rest:
                continue
            # An outright skip for want of hardware says that CI has none.
            if scale_of(quantity, vocabulary) != "generation":
                needed = quote(f"{claim.subject} {claim.direction} {spell(mention.numbers)}")
                message = f"The reason asks for {needed}, but this skips on every version."
                return Slip(message, "Add the version to the guard, or remove the skip.")
    return None


def _compared_as_text(site: Site, versions: Versions, vocabulary: Vocabulary) -> Slip | None:
    for atom, positive in signed_atoms(site.guard):
        if not isinstance(atom, TextCheck) or not governs(versions, site.path):
            continue
        if (version := misordered(atom, versions)) and atom.value_for(version) == positive:
            side = "before" if version < atom.text else "after"
            supported = quote(f"{name_of(atom.quantity, vocabulary)} {version}")
            message = (
                f"The versions are compared as strings, where {quote(version)} comes {side} "
                f"{quote(atom.text)}, so the guard also holds on {supported}."
            )
            return Slip(message, "Compare them with `packaging.version.Version`, or as tuples.")
    return None
