"""Matches source tests to results that have an address: those of Go, JavaScript, Java and Rust."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.evidence.languages.naming import Fit, Names, NamingScheme, fills
from bot.evidence.model import Address, Result, Status
from bot.evidence.tally import FAILURES, MAX_NAME
from bot.model import TestId

SHARED_NAME = "another test may have the same name"
_NO_NAME = "\n"
ByFile = Mapping[TestId, Sequence[TestId]]


class Matched(NamedTuple):
    results: Sequence[Result] = ()
    is_doubtful: bool = False
    """They may be another test's, and so prove nothing."""


class _Addressed(NamedTuple):
    address: Address
    """With plain names."""
    result: Result


class _Claim(NamedTuple):
    """How well a source test fits a result. The greatest has it."""

    is_direct: bool
    fixed_characters: int


class AddressIndex:
    """The results of one language, for looking up by source test."""

    def __init__(self, results: Iterable[Result], naming: NamingScheme) -> None:
        self._naming = naming
        self._places: dict[str, dict[str, list[_Addressed]]] = defaultdict(lambda: defaultdict(list))
        """By place, and by the last word of each name. The empty word has them all."""
        self._fits: dict[str, dict[str, Fit]] = {}
        self._known: dict[str, dict[str, list[TestId]]] = {}
        self._claims: dict[tuple[Address, str], list[tuple[_Claim, TestId]]] = {}
        for result in results:
            address = result.address or naming.address_in(result.name)
            if address and naming.takes(address):
                names = tuple(map(naming.plain, address.names))
                entry = _Addressed(address._replace(names=names), result)
                for word in {"", *map(_last_word, names or [_NO_NAME])}:
                    self._places[address.where][word].append(entry)

    def find(self, test: TestId, files: ByFile) -> Matched:
        """A test's own results and its subtests'; else a skip or a failure of what is around it."""
        own = [
            (fit, claim, entry)
            for where, fit in self._near(test).items()
            for written in [self._written(test, where)]
            for entry in self._named(where, written)
            if (claim := self._claim(written, entry.address)) and self._keeps(test, claim, entry, files)
        ]
        if not own:
            return self._around(test)
        fit, is_direct = max((fit, claim.is_direct) for fit, claim, _ in own)
        best = [(claim, entry) for each, claim, entry in own if (each, claim.is_direct) == (fit, is_direct)]
        entries = _without_parents([entry for _, entry in best], self._naming)
        is_vague = fit is Fit.UNSAID and not (is_direct and best[0][0].fixed_characters)
        is_doubtful = fit is Fit.DOUBTFUL or is_vague or self._is_shared(test, fit, entries, files)
        return Matched([entry.result for entry in entries], is_doubtful)

    def holding(self, test: TestId, files: ByFile) -> Matched:
        """The results of its package, file or class as a whole."""
        found = list(self._outer(test))
        nearest = max((fit for fit, _ in found), default=Fit.NO)
        entries = [entry for fit, entry in found if fit is nearest]
        # A filter leaves no trace in the output of some runners, except in how many tests ran.
        inside = [each.names for each in files.get(test.file, ())]
        is_counted = all(entry.address.size in _sizes(entry.address.names, test, inside) for entry in entries)
        is_shared = nearest < Fit.EXACT and len({entry.address.where for entry in entries}) > 1
        is_doubtful = nearest <= Fit.UNSAID or is_shared or not is_counted
        return Matched([entry.result for entry in entries], is_doubtful)

    def _near(self, test: TestId) -> dict[str, Fit]:
        if test.path not in self._fits:
            fits = {where: self._naming.fit(test, where) for where in self._places}
            is_settled = self._naming.has_one_place and Fit.EXACT in fits.values()
            wanted = (Fit.UNSAID, Fit.EXACT) if is_settled else tuple(Fit)[1:]
            self._fits[test.path] = {where: fit for where, fit in fits.items() if fit in wanted}
        return self._fits[test.path]

    def _written(self, test: TestId, where: str) -> Names:
        return tuple(self._naming.plain(name[:MAX_NAME]) for name in self._naming.written(test, where))

    def _key(self, written: Names) -> str:
        """The word in which the last name ends when it is printed; empty if that varies."""
        *others, end = self._naming.pieces(written[-1] if written else "")
        return _last_word(end) if " " in end or not others else ""

    def _named(self, where: str, written: Names) -> Sequence[_Addressed]:
        """Those that may have the last of these names at some level."""
        return self._places[where].get(self._key(written), ())

    def _is(self, written: str, printed: str) -> bool:
        return written == printed or fills(printed, self._naming.pieces(written))

    def _claim(self, written: Names, address: Address) -> _Claim | None:
        printed, naming = address.names, self._naming
        if address.is_flat and written:
            written = (" ".join(written),)
        is_as_deep = len(printed) == len(written) or (
            len(printed) > len(written) and (naming.has_subtests or not written)
        )
        is_direct = bool(printed) and is_as_deep and all(map(self._is, written, printed))
        if not is_direct:
            if not (written and printed and self._is(written[-1], printed[-1])):
                return None
            outer = iter(printed[:-1])
            is_inside = all(any(self._is(name, each) for each in outer) for name in written[:-1])
            if not (
                (is_inside or len(printed) < len(written)) and naming.is_nested_otherwise(written, printed)
            ):
                return None
        return _Claim(is_direct, sum(len(piece) for name in written for piece in naming.pieces(name)))

    def _rivals(self, test: TestId, address: Address, files: ByFile) -> list[tuple[_Claim, TestId]]:
        """The known tests that fit the result, wherever it may have come from."""
        if test.runner not in self._known:
            known = self._known[test.runner] = defaultdict(list)
            for other in (each for file in files if file.runner == test.runner for each in files[file]):
                known[self._key(self._written(other, ""))].append(other)
        if (address, test.runner) not in self._claims:
            self._claims[address, test.runner] = [
                (claim, other)
                for word in {"", *map(_last_word, address.names)}
                for other in self._known[test.runner].get(word, ())
                if self._near(other).get(address.where, Fit.NO) > Fit.DOUBTFUL
                and (claim := self._claim(self._written(other, address.where), address))
            ]
        return self._claims[address, test.runner]

    def _keeps(self, test: TestId, claim: _Claim, entry: _Addressed, files: ByFile) -> bool:
        """`adds %s` does not get the result of its neighbour `adds twice`."""
        is_literal = all(len(self._naming.pieces(name)) == 1 for name in test.names)
        return (claim.is_direct and is_literal) or not any(
            other_claim > claim and other.names[: len(test.names)] != test.names
            for other_claim, other in self._rivals(test, entry.address, files)
        )

    def _is_shared(self, test: TestId, fit: Fit, entries: Sequence[_Addressed], files: ByFile) -> bool:
        """Whether the results may be those of several tests, and do not say the same of them all."""
        statuses = defaultdict(set)
        for entry in entries:
            statuses[entry.address.names].add(entry.result.status)
        repeats = Counter(entry.address.names for entry in entries)
        has_several = any(entry.address.is_repeat for entry in entries) or (
            len({entry.address.where for entry in entries}) > 1
        )
        if has_several and any(len(each) > 1 for each in statuses.values()):
            return True
        address = entries[0].address
        own = self._claim(self._written(test, address.where), address)
        twins = {
            other.path
            for claim, other in self._rivals(test, address, files)
            if claim == own and self._near(other)[address.where] >= fit
        }
        return len(twins) > 1 and (repeats[address.names] < len(twins) or len(statuses[address.names]) > 1)

    def _outer(self, test: TestId) -> Iterator[tuple[Fit, _Addressed]]:
        for where, fit in self._near(test).items():
            written = self._written(test, where)
            yield from ((fit, entry) for entry in self._places[where].get(_NO_NAME, ()))
            for depth in range(1, len(written) + (not test.names)):
                for entry in self._named(where, written[:depth]):
                    printed = entry.address.names
                    if len(printed) == depth and all(map(self._is, written, printed)):
                        yield fit, entry

    def _around(self, test: TestId) -> Matched:
        """A parent's pass says nothing of a subtest, nor does a failure that another subtest explains."""
        found = [
            (fit, entry.result)
            for fit, entry in self._outer(test)
            if fit is not Fit.DOUBTFUL and (fit is not Fit.UNSAID or entry.address.names)
            if entry.result.status is Status.SKIPPED
            or (entry.result.status in FAILURES and not self._has_failure_inside(entry.address))
        ]
        nearest = max((fit for fit, _ in found), default=Fit.NO)
        return Matched([result for fit, result in found if fit is nearest])

    def _has_failure_inside(self, outer: Address) -> bool:
        depth = len(outer.names)
        return any(
            result.status in FAILURES and address.names[depth:] and address.names[:depth] == outer.names
            for address, result in self._places[outer.where][_last_word(outer.names[-1]) if depth else ""]
        )


def _last_word(name: str) -> str:
    return name.rpartition(" ")[2]


def _without_parents(entries: list[_Addressed], naming: NamingScheme) -> list[_Addressed]:
    """A test passes when all its subtests skip, so they speak for it."""
    if not naming.has_subtests:
        return entries
    parents = {address.names[:depth] for address, _ in entries for depth in range(len(address.names))}
    return [e for e in entries if e.result.status is not Status.PASSED or e.address.names not in parents]


def _sizes(names: Names, test: TestId, inside: Sequence[Names]) -> set[int | None]:
    """How many tests a class has where all ran, this one among them."""
    own = [each for each in inside if each[: len(names)] == names]
    is_directly_in = test.names[:-1] == names
    return {None, len(own), sum(each[:-1] == names for each in own) if is_directly_in else None}
