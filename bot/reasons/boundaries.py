"""Set the version boundaries of a guard beside those that its reason gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.conditions import OnPlatform, VersionCheck, atoms, signed_atoms
from bot.model import Site
from bot.reasons.mentions import Claim, Mention, as_date, claim_about, mentions_in
from bot.versions.order import Numbers, following, may_follow, point, value_at
from bot.versions.quantities import OPPOSITE, joined_words, words_for
from bot.vocabulary import Vocabulary

# "Needs Python 3.13 support in numba" asks for something that is missing on 3.13.
_SOMETHING_FOR_IT = re.compile(r"[ -](?:support|wheels?|builds? of|ports?|compatib\w+|bindings|packages?)\b")


@dataclass(frozen=True)
class Boundary:
    """All that one site says about one quantity."""

    checks: tuple[VersionCheck, ...]
    """Each turned so that the site fires where it is true."""
    claims: tuple[Claim, ...]
    other_mentions: tuple[Mention, ...]
    """Numbers of the same shape that the reason does not plainly tie to the quantity."""
    stands_alone: bool
    """Apart from the platform, the guard tests nothing else."""

    @property
    def is_confirmed(self) -> bool:
        """Some number in the reason is one of the guard's boundaries, in one wording or another."""
        loose = [Claim(mention, "", "", mention.direction, None) for mention in self.other_mentions]
        return any(agrees(check, claim) for check in self.checks for claim in (*self.claims, *loose))

    @property
    def inversion(self) -> Claim | None:
        """The claim that the test can run just where the guard skips it."""
        if len(self.checks) != 1 or len(self.claims) != 1:
            return None
        check, claim = self.checks[0], self.claims[0]
        if not points_the_other_way(check, claim) or _SOMETHING_FOR_IT.match(claim.mention.rest):
            return None
        skips_it = value_at(check, point(claim.mention.numbers))
        if claim.direction in (None, "=="):
            is_inverted = skips_it and (self.stands_alone or agrees(check, claim))
        else:
            is_inverted = agrees(check, claim) or (self.stands_alone and claim.stance == "needs" and skips_it)
        return claim if is_inverted else None


def firing_checks(site: Site) -> list[VersionCheck]:
    checks = (
        atom if positive else replace(atom, operator=OPPOSITE[atom.operator])
        for atom, positive in signed_atoms(site.guard)
        if isinstance(atom, VersionCheck)
    )
    return list(dict.fromkeys(checks))


def boundaries_of(site: Site, vocabulary: Vocabulary) -> Iterator[Boundary]:
    checks = firing_checks(site)
    if not checks or not site.reason or site.is_indirect:
        return
    mentions = list(mentions_in(site.reason))
    quantities = dict.fromkeys(check.quantity for check in checks)
    stands_alone = sum(not isinstance(atom, OnPlatform) for atom in atoms(site.guard)) == 1
    for quantity in quantities:
        own = tuple(check for check in checks if check.quantity == quantity)
        claims, others = [], []
        for written in mentions:
            mention = _undo_joining(written, quantity, vocabulary)
            if _has_shape_of(own[0], mention):
                claim = _claim(mention, own[0], len(quantities) == 1, vocabulary)
                claims += [claim] if claim else []
                others += [] if claim else [mention]
        if claims:
            yield Boundary(own, tuple(claims), tuple(others), stands_alone)


def agrees(check: VersionCheck, claim: Claim) -> bool:
    """Tell whether a claim can be the check's boundary in other words, whichever way each points."""
    said, bound = claim.mention.numbers, check.bound
    if check.scale == "date":
        first, second = as_date(said), as_date(bound)
        return not first or not second or abs((first - second).days) <= 1
    shared = min(len(said), len(bound)) if check.digits or check.scale == "generation" else len(said)
    if point(said[:shared]) == point(bound[:shared]):
        return True
    # A bound of 2.3.99 lets the pre-releases of 2.4 count as 2.4.
    if len(bound) > 1 and bound[-1] in (99, 999, 9999) and point(said) == point(following(bound[:-1])):
        return True
    # "3.13 and older" and "< 3.14" are one boundary, as are "<= 3.10" and "needs 3.11".
    is_first_that_works = claim.stance == "needs" and check.operator in ("<", "<=")
    names_the_last = claim.direction in ("<=", ">") or (claim.direction is None and not is_first_that_works)
    if check.operator in ("<", ">="):
        return names_the_last and _is_next(said, bound, check)
    return _is_next(bound, said, check) and (check.operator in ("<=", ">") or claim.direction is not None)


def points_the_other_way(check: VersionCheck, claim: Claim) -> bool:
    """Tell whether the check fires on the side where, by the claim, the test works."""
    if claim.stance is None:
        return False
    if claim.direction in (None, "=="):
        return claim.stance == "needs" and check.operator in (">=", ">", "==")
    works_on_newer = (claim.direction in (">=", ">")) == (claim.stance == "needs")
    return check.operator in ((">=", ">") if works_on_newer else ("<", "<="))


def skips_any_of(check: VersionCheck, series: Numbers) -> bool:
    return value_at(check, point(series)) or value_at(check, point(following(series), -1))


def _is_next(earlier: Numbers, later: Numbers, check: VersionCheck) -> bool:
    if check.scale == "generation" and len(earlier) > 1:
        # Hardware numbers leave gaps: 8.0 follows 7.5.
        return earlier < later <= (earlier[0] + 1, 0)
    return may_follow(earlier, later)


def _claim(mention: Mention, check: VersionCheck, is_only: bool, vocabulary: Vocabulary) -> Claim | None:
    words = words_for(check.quantity, vocabulary)
    if is_only and len(check.bound) > 1 and mention.numbers[0] == check.bound[0]:
        words.add("")
    claim = claim_about(mention, words)
    if not claim and check.scale == "date" and mention.lead.endswith(("support", "was")):
        return Claim(mention, "", mention.lead, mention.direction, None)
    return claim


def _undo_joining(mention: Mention, quantity: str, vocabulary: Vocabulary) -> Mention:
    """Read `sm90` as 9.0 and `py311` as 3.11. `sm10` and `sm12x` name a whole generation."""
    number = mention.numbers[0]
    if len(mention.numbers) == 1 and number >= 20:
        if mention.lead.endswith(tuple(joined_words(quantity, vocabulary))):
            return replace(mention, numbers=divmod(number, 10))
        if quantity == "python":
            return replace(mention, numbers=(int(str(number)[0]), int(str(number)[1:])))
    return mention


def _has_shape_of(check: VersionCheck, mention: Mention) -> bool:
    """A counter is no release, even where one word names both."""
    if check.scale == "date":
        return as_date(mention.numbers) is not None
    if mention.is_date:
        return False
    if check.scale == "counter":
        return len(mention.numbers) == 1 and check.bound[0] / 3 < mention.numbers[0] < check.bound[0] * 3
    return abs(mention.numbers[0] - check.bound[0]) < 20
