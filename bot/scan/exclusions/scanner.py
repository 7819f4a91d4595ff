"""Entry point of the scanner for exclusions."""

from dataclasses import replace
from functools import cache

from bot.model import Site
from bot.scan.base import Scanner, ScanRequest
from bot.scan.exclusions.affected import is_test_source, joined_by_exclusions
from bot.scan.exclusions.files import format_of, read_file
from bot.scan.exclusions.lifts import lift
from bot.scan.exclusions.marks import with_marked_tests
from bot.scan.exclusions.options import MARK
from bot.scan.exclusions.places import Places
from bot.table import Scan


def wants(request: ScanRequest) -> list[str]:
    """Python files are read only to complete the sites of the others."""
    own = list(filter(format_of, request.paths))
    return own and [*own, *(path for path in request.paths if path.endswith(".py"))]


def scan(request: ScanRequest) -> Scan:
    places, paths, text_of = Places(request.tree), set(request.paths), cache(request.tree.text)

    def completed(site: Site) -> Site:
        if site.kind == MARK:
            return with_marked_tests(site, filter(is_test_source, request.paths), request.tree)
        place = site.selectors[0].place if site.selectors else None
        # A generated name comes to no test by which the entry could be told from another.
        if (
            place
            and place.names
            and place.path in paths
            and place.last_name not in (text_of(place.path) or "")
        ):
            return replace(site, terms=(*site.terms, site.scope))
        return site

    found = Scan.join(read_file(path, places) for path in request.paths if not path.endswith(".py"))
    return replace(found, sites=tuple(map(completed, found.sites)))


SCANNER = Scanner(wants, scan, joined_by_exclusions, lift)
