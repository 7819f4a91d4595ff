"""The lane that a `register_*_ci` call puts its file on."""

from bot.model import Lane, Schedule
from bot.scan.registration.calls import Call
from bot.scan.registration.contract import Contract
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import platforms_named


def platform_of(backend: str, vocabulary: Vocabulary) -> str:
    named = platforms_named(backend, vocabulary)
    return named[0] if len(named) == 1 else backend


def lane_of(call: Call, contract: Contract, vocabulary: Vocabulary) -> Lane:
    return Lane(platform_of(call.backend, vocabulary), _schedule(call, contract))


def _schedule(call: Call, contract: Contract) -> Schedule:
    """Projects say it with a flag, in the suite's name, or by the table that lists the suite."""
    table = contract.tables.get(call.suite or "", "").lower()
    names = f"{call.suite} {table}".lower()
    if "weekly" in names:
        return "weekly"
    if "nightly" in names or call.literal("nightly"):
        return "nightly"
    return "other" if table.startswith("other") else "pull-request"
