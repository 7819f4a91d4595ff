"""All that the App would post on a pull request, as one Markdown page."""

import re

from bot.engine.review import Review
from bot.report.markdown import place
from bot.report.review.check import check_output
from bot.report.review.inline import inline_comment
from bot.report.review.summary import needs_summary, summary_comment

# A suggestion quotes the reviewed code as it is, and this page may go to a terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def preview(review: Review) -> str:
    """The summary comment, then each inline comment. Where the App would post none, its check's summary."""
    if not needs_summary(review):
        remark = "<sub>The App would post no comment, and say this in its check.</sub>"
        return f"{check_output(review).body}\n\n{remark}"
    inline = [finding for finding in review.findings if finding.is_inline]
    parts = [summary_comment(review, posted=[finding.fingerprint for finding in inline])]
    parts += [f"#### {place(f.path or '', f.line)}\n\n{inline_comment(f)}" for f in inline]
    return _CONTROL.sub("\ufffd", "\n\n---\n\n".join(parts))
