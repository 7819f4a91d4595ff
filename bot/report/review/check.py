"""The check run: its title, summary, conclusion and annotations."""

from dataclasses import dataclass, replace
from typing import Literal

from bot.engine.review import Review
from bot.engine.standing import NOT_FAILING, Standing
from bot.model import Finding, gravest_first
from bot.report.markdown import prose
from bot.report.plain import command_lines
from bot.report.review.headline import headline
from bot.report.review.inline import count_levels
from bot.report.review.sections import layout
from bot.report.review.standing import standing_marker
from bot.report.review.summary import render_to_fit
from bot.text import one_line

SUMMARY_BYTES = 65_535
TITLE_CHARACTERS = 255
# Left free for the remarks that only publishing can make.
_SPARE_BYTES = 4_000
# One request takes no more, and a second would append its annotations again on every retry.
ANNOTATIONS = 50
# An annotation's message holds 64 KB, and a character may take four bytes.
_MESSAGE_CHARACTERS = 16_000

Conclusion = Literal["success", "neutral", "failure"]
_ANNOTATION_LEVELS = {"note": "notice", "warning": "warning", "error": "failure"}


@dataclass(frozen=True)
class CheckOutput:
    title: str
    body: str
    conclusion: Conclusion
    annotations: tuple[dict[str, str | int], ...] = ()
    standing: Standing = NOT_FAILING

    @property
    def summary(self) -> str:
        is_failing = self.conclusion == "failure"
        return f"{standing_marker(self.standing)}\n\n{self.body}" if is_failing else self.body

    def with_remark(self, remark: str) -> "CheckOutput":
        return replace(self, body=f"{remark}\n\n{self.body}")


def check_output(
    review: Review, source_url: str | None = None, standing: Standing = NOT_FAILING
) -> CheckOutput:
    lead, concerns = headline(review), _concerns(review)
    room = SUMMARY_BYTES - _SPARE_BYTES - len(standing_marker(standing))
    summary = render_to_fit(
        lambda text: len(text.encode()) <= room,
        layout(review, (), source_url),
        marker=None,
        headline=lead,
        inline=None,
        checklist=(),
        can_waive=False,
    )
    # Notes on untouched sites are numbered by the lines of the merged tree, not of the head.
    placed = gravest_first(each for each in review.findings if each.path and each.cause == "change")
    # The concerns are short, and come first because the merge box cuts a long title.
    title = ". ".join(filter(None, (", ".join(concerns), lead.removesuffix("."))))
    is_in_doubt = concerns or review.comparison.other_languages
    return CheckOutput(
        one_line(title, TITLE_CHARACTERS),
        summary,
        "failure" if review.fails else "neutral" if is_in_doubt else "success",
        tuple(map(_annotation, placed[:ANNOTATIONS])),
        standing,
    )


def failed_check_output(cause: str, standing: Standing = NOT_FAILING) -> CheckOutput:
    """For a review that could not be finished, which must not look like a clean one."""
    summary = f"Skipwarden could not finish this review: {prose(cause)}\n\nRe-run this check to try again."
    return CheckOutput("Not reviewed", summary, "failure" if standing.grounds else "neutral", (), standing)


def _concerns(review: Review) -> list[str]:
    counted = [finding for finding in review.findings if finding.level != "note" or review.fails]
    concerns = [count_levels(counted)] if counted else []
    if review.held:
        concerns.append("an earlier failure stands" if concerns else "An earlier failure stands")
    return list(dict.fromkeys([*concerns, *review.comparison.unread, *review.failing_unread]))


def _annotation(finding: Finding) -> dict[str, str | int]:
    line = finding.line or 1
    lines = [prose(finding.message), prose(finding.advice), *command_lines(finding.command)]
    return {
        "path": (finding.path or "").encode(errors="replace").decode(),
        "start_line": line,
        "end_line": max(line, finding.end_line or line),
        "annotation_level": _ANNOTATION_LEVELS[finding.level],
        "title": finding.rule,
        "message": "\n".join(filter(None, lines))[:_MESSAGE_CHARACTERS],
    }
