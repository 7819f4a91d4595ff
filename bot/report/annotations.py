"""Findings as workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator, Sequence

from bot.config.model import CONFIG_PATH
from bot.model import Finding, NotAnalysed, gravest_first
from bot.report.plain import command_lines, printable, without_log_commands
from bot.text import one_line

_COMMANDS = {"note": "notice", "warning": "warning", "error": "error"}
_IN_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_DATA | {":": "%3A", ",": "%2C"}


def workflow_commands(
    findings: Sequence[Finding],
    not_analysed: Sequence[NotAnalysed] = (),
    config_problems: Sequence[str] = (),
    failing_unread: Sequence[str] = (),
) -> Iterator[str]:
    """Yield the gravest first, since GitHub shows only the first few of a step."""
    if failing_unread:
        yield _command("error", failing_unread, title="Skipwarden: fail_on_unread is set")
    for finding in gravest_first(findings):
        texts, title = (
            [finding.message, finding.advice, *command_lines(finding.command)],
            f"Skipwarden: {finding.rule}",
        )
        if finding.cause != "change":
            # Its line is counted in the merged tree, so it may point elsewhere in the pull request.
            yield _command("notice", [f"{finding.path}:{finding.line}", *texts], title=title)
        else:
            place = {"file": finding.path, "line": finding.line, "endLine": finding.end_line}
            yield _command(_COMMANDS[finding.level], texts, title=title, **place)
    for problem in config_problems:
        yield _command("warning", [problem], title="Skipwarden: the defaults apply", file=CONFIG_PATH)
    for file in not_analysed:
        yield _command("notice", [file.why], title="Skipwarden: not analysed", file=file.path)


def _command(name: str, texts: Sequence[str], **properties: str | int | None) -> str:
    listed = ",".join(
        f"{key}={str(value).translate(str.maketrans(_IN_PROPERTY))}"
        for key, value in properties.items()
        if value
    )
    # The runner decodes the message and writes it to the log, a line each.
    message = without_log_commands("\n".join(one_line(text, 2000) for text in texts if text))
    data = message.translate(str.maketrans(_IN_DATA))
    return f"::{name} {without_log_commands(printable(listed))}::{data}"
