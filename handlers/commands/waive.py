from difflib import get_close_matches

from bot.engine.verdict import UNREAD
from bot.jobs.review.conversation import store_waiver
from bot.jobs.review.reconcile import request_review
from bot.model import Waiver
from bot.report.review.state import WAIVER_CHARACTERS
from bot.rules.catalogue import RULES_BY_ID
from bot.text import one_line, quote
from handlers.commands.base import Answer, Command, Invocation


async def _waive(call: Invocation) -> Answer:
    actor = call.access.actor
    if not await call.access.can_write():
        return Answer(
            "refused", f"{quote(actor)} may not waive a rule: that is for people with write access."
        )
    typed, _, reason = call.arguments.partition(" ")
    rule = typed.strip("`'\"[]:,.").lower().replace("_", "-")
    reason = one_line(reason.lstrip(":-–— "), WAIVER_CHARACTERS)
    known = (*RULES_BY_ID, UNREAD)
    if rule and rule not in known:
        nearest = get_close_matches(rule, known, n=1)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else "Each finding names its rule."
        return Answer("refused", f"Nothing was waived: {quote(typed, 60)} is not a rule. {hint}")
    if not reason:
        usage = f"/skipwarden waive {rule or 'RULE'} reason"
        return Answer(
            "refused", f"Nothing was waived: give a rule and a reason on one line, as in `{usage}`."
        )
    await store_waiver(call.context, Waiver(rule, reason, actor))
    await request_review(call.context)
    return Answer("done", f"`{rule}` is waived on this pull request by {quote(actor)}. The summary says why.")


COMMAND = Command(
    name="/skipwarden waive",
    arguments="RULE reason",
    summary="Waives a rule on this pull request, and records who and why in the summary",
    who="Write access",
    run=_waive,
)
