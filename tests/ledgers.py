"""Small ledgers for the tests of its reports."""

from bot.engine.ledger import Ages, Checkout, build_ledger
from tests.support import TODAY, audit_files

ORIGIN = Checkout("acme/widgets", "c0ffee12" * 5, "https://github.com/acme/widgets")


def skipped(*reasons):
    """Write a module whose n-th test is skipped on line 3 * n."""
    tests = (
        f"@pytest.mark.skip(reason={r!r})\ndef test_{n}(): run({n})\n\n" for n, r in enumerate(reasons, 1)
    )
    return "import pytest\n\n" + "".join(tests)


def ledger_of(files, *, since=None, issues=None, today=TODAY, release=None, origin=ORIGIN):
    result = audit_files(files, issues=issues, release=release)
    ledger = build_ledger(result, today=today, issues=issues, origin=origin)
    return ledger.dated(Ages(since)) if since else ledger
