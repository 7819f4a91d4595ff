"""Open files, and go on past those that cannot be read."""

import re
from collections.abc import Callable
from dataclasses import replace

from tree_sitter import Language

from bot.errors import UnreadableError
from bot.model import NotAnalysed
from bot.scan.base import Allowance, ScanRequest
from bot.scan.braces.sites import Page
from bot.syntax.braces import BraceSource
from bot.table import Scan


def page_of(path: str, text: str, language: Language, signs: re.Pattern[str], *documents: bytes) -> Page:
    """After a syntax error the grammar may take code for text, which matters where a sign of a skip is."""
    source = BraceSource(text, language, documents)
    if (line := source.first_error()) and signs.search(text):
        raise UnreadableError(f"syntax error on line {line}")
    return Page(path, source)


def scan_each(request: ScanRequest, scan_file: Callable[[str], Scan]) -> Scan:
    scans, allowance = [], Allowance(request.most_tests)
    for path in request.paths:
        try:
            found = scan_file(path)
            allowance.spend(len(found.tests))
        except UnreadableError as error:
            found = Scan(not_analysed=(NotAnalysed(path, str(error)),))
        scans.append(found)
    return _with_placed_flaws(Scan.join(scans))


def _with_placed_flaws(found: Scan) -> Scan:
    """An edit elsewhere, as of an import, can make a mistake of a site that it does not touch."""
    sites = tuple(site.completed(flaws=tuple(flaw.on(site) for flaw in site.flaws)) for site in found.sites)
    return replace(found, sites=sites, flaws=(*found.flaws, *(flaw for site in sites for flaw in site.flaws)))
