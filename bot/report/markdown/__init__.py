"""The Markdown that the App posts. All of it is pure: the same input gives the same bytes.

`source_url`, wherever it is taken, is the address of the head's files, such as
`https://github.com/OWNER/REPO/blob/SHA`. Without it nothing is linked.

`inline`
    inline_comment(finding, with_suggestion=True) -> str
        Anchor it on the suggestion's lines; where they are off the diff, pass False: it is then plain code.
    read_inline(body) -> InlineMarker(fingerprint, rule, status) | None
        `status` is "open", "fixed" or "waived". To reopen, write `inline_comment` again.
    mark_fixed(body) -> str, mark_waived(body, waiver) -> str
        Made from any earlier form of the comment; a second time they change nothing.
    review_body(findings) -> str, read_review(body) -> its findings' fingerprints

`summary`
    needs_summary(review) -> bool
    summary_comment(review, state=NO_STATE, posted=(), source_url=None) -> str
        `posted` holds the fingerprints that have an inline comment. It stores the ticks of `state`
        that still apply, and `review.waivers`: so give `state.waivers` to `judge` first.

`state`
    is_summary(body) -> bool
        Check the comment's author too: anyone can paste a marker.
    read_state(body) -> SummaryState(ticks, waivers)
    edited_boxes(old_body, new_body) -> {item id: is now ticked}
        Only the items for a person. Render again after any edit: that puts the bot's own boxes back.
    SummaryState.with_edits(edits, by), SummaryState.with_waiver(waiver) -> SummaryState

`check`
    check_output(review, source_url=None) -> CheckOutput(title, summary, conclusion, annotations)
        `annotations` are GitHub's objects, at most one request's worth.
    failed_check_output(cause) -> CheckOutput

`safe`
    prose(text), cell(markdown), link(markdown, url), fenced(text, info): users' text stays text.

`bot.report.headline.headline(review)` is the sentence that the summary and the terminal report lead with.
"""
