"""The ledger's work for the worker process. It imports nothing of the server's."""

from collections.abc import Collection, Mapping
from datetime import date

from bot.engine.audit import Survey, audit
from bot.engine.ledger import Checkout, Ledger, build_ledger
from bot.model import IssueRef, IssueState


def ledger_of(
    surveyed: Survey,
    today: date,
    issues: Mapping[IssueRef, IssueState],
    release: str | None,
    origin: Checkout,
    own_pulls: Collection[IssueRef] = (),
) -> Ledger:
    audited = audit(surveyed, today=today, issues=issues, release=release, own_pulls=own_pulls)
    return build_ledger(audited, today=today, issues=issues, origin=origin)
