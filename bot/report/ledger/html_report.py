"""The ledger as one page that needs no other file and makes no request."""

import re
from base64 import b64encode
from hashlib import sha256

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from bot.engine.ledger import Ledger
from bot.reasons.debt import DEBT_CAUSES
from bot.report.ledger.charts import charts
from bot.report.ledger.page_index import page_index
from bot.report.ledger.wording import AFTER_PASSING, trial_words, unknowns, verdict_counts
from bot.report.plain import without_log_commands
from bot.text import one_line
from templates.environment import render

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def ledger_html(ledger: Ledger) -> bytes:
    script = render("ledger/page.js")
    in_rows = {finding for entry in ledger.entries for finding in entry.findings}
    drawn, mistakes = charts(ledger), set(ledger.mistakes)
    index = page_index(ledger, drawn)
    others = [finding for finding in ledger.audit.findings if finding not in in_rows]
    page = render(
        "ledger/page.html.j2",
        ledger=ledger,
        charts=drawn,
        index=htmlsafe_json_dumps(index, separators=(",", ":")),
        verdicts=verdict_counts(ledger),
        trial_words=trial_words,
        after_passing=AFTER_PASSING,
        causes=DEBT_CAUSES,
        unknowns=unknowns(ledger),
        untracked=len(index["choices"]["tracker"].get("none", ())),
        oldest=min((entry.since for entry in ledger.debt if entry.since), default=None),
        other_mistakes=sorted((f for f in others if f in mistakes), key=lambda f: f.level != "error"),
        other_findings=[finding for finding in others if finding not in mistakes],
        style=Markup(render("ledger/page.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        line=one_line,
        sentence=_sentence,
    )
    return without_log_commands(page, "&#{};").encode(errors="replace") + b"\n"


def _sentence(text: str) -> Markup:
    """Escape one of our messages, and turn its code spans into elements."""
    pieces = _CODE_SPAN.split(one_line(text, 2000))
    html = Markup.escape(pieces[0])
    for code, after in zip(pieces[2::3], pieces[3::3], strict=True):
        html += Markup("<code>{}</code>{}").format(code.strip(), after)
    return html
