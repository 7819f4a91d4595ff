"""Read the sites of a few files, for the tests of the scanners."""

from bot.logic import evaluate, on
from tests.support import apply_suggestion, audit_files


def table_of(files):
    return audit_files(files).survey.found


def names(site):
    return [test.short_name for test in site.tests]


def off_on(site):
    """Return the usual systems on which a site surely fires."""
    return {name for name in ("linux", "macos", "windows") if evaluate(site.guard, on({"os": name}))}


def lifted(text, site):
    return apply_suggestion(text, site.removal)
