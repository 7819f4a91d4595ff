"""How one runner's results name a source test."""

from collections.abc import Sequence
from enum import IntEnum

from bot.evidence.model import Address
from bot.model import TestId

Names = tuple[str, ...]


class Fit(IntEnum):
    """How surely the package or file of a result is that of a test."""

    NO = 0
    DOUBTFUL = 1
    UNSAID = 2
    LIKELY = 3
    EXACT = 4


class NamingScheme:
    language = ""
    has_subtests = False
    """A test's parts or cases are printed under its name."""
    has_one_place = False
    """No other place can hold a test of a file once one fits it exactly."""

    def takes(self, address: Address) -> bool:
        return address.language == self.language

    def fit(self, _test: TestId, _where: str) -> Fit:
        return Fit.UNSAID

    def written(self, test: TestId, _where: str) -> Names:
        """The names that a result from there would have."""
        return test.names

    def plain(self, name: str) -> str:
        """A name, written or printed, without what the runner may add to it."""
        return name

    def pieces(self, name: str) -> Sequence[str]:
        """The fixed parts of a written name. Any text may stand between them."""
        return (name,)

    def is_nested_otherwise(self, _written: Names, _printed: Names) -> bool:
        """Whether names that end alike may be of one test, although their depths differ."""
        return False

    def words(self, test: TestId) -> Sequence[str]:
        """Every result that bears on the test holds one of these in its name."""
        return test.names[:1] or ("",)

    def address_in(self, _name: str) -> Address | None:
        """Read a name from a source that does not say whose it is, such as a list written by hand."""
        return None


def ends_alike(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether one path is the end of the other."""
    return all(map(str.__eq__, reversed(first), reversed(second)))


def folders(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part.strip(".")]


def fills(printed: str, pieces: Sequence[str]) -> bool:
    """Whether a name is these pieces with any text between them."""
    first, *rest = pieces
    if not rest or not printed.startswith(first):
        return first == printed
    at = len(first)
    for piece in rest[:-1]:
        if (at := printed.find(piece, at)) < 0:
            return False
        at += len(piece)
    return printed[at:].endswith(rest[-1])
