"""Lines of a lit test that look like checks or commands, and that nothing reads."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model import Flaw, FlawKind, Form, Site, Suggestion
from bot.scan.lit.script import LEADER, LitScript
from bot.text import quote

_SUFFIX = r"(?:LABEL|NEXT|SAME|DAG|NOT|EMPTY)"
_OFF = r"(?:XFAIL|DISABLED?|FIXME|TODO|BROKEN|SKIP)"
_MISJOINED = re.compile(rf"{LEADER.pattern}\s*([A-Z][\w-]{{0,40}})(_){_SUFFIX}:")
# A label alone checks nothing, and is often left over.
_CHECK = re.compile(rf"{LEADER.pattern}\s*CHECK(?:-(?!LABEL){_SUFFIX})?:")
_CHECK_OF_CODE = re.compile(rf"{LEADER.pattern}\s*CHECK(?:-NEXT|-DAG)?:\s*\S+\s+\S+\s+\S")
_MUTED_CHECK = re.compile(rf"{LEADER.pattern}\s*({_OFF})(?:[-_]CHECK(?:-{_SUFFIX})?|-{_SUFFIX}):")
_MUTED_COMMAND = re.compile(rf"{LEADER.pattern}\s*(RUN[-_]?(?:{_OFF}|X)|DISABLED):.*%s")
_HINT = re.compile(rf"_{_SUFFIX}:|{_OFF}[-_:]|RUNX")
# Any other substitution, and any script, may call FileCheck itself.
_MAY_CHECK = re.compile(r"check|%(?![sStTp](?![a-zA-Z_]))|\b(?:python\d?|bash|sh|lit)\b|\.(?:py|sh)\b", re.I)
_RENAMED = Form(harm="These lines are renamed so that nothing reads them, and the test passes without them.")


def unread_checks(path: str, script: LitScript) -> Iterator[Site | Flaw]:
    yield from _without_filecheck(path, script)
    words = script.command_words
    muted: dict[str, int] = {}
    for number, line in enumerate(script.lines, 1) if _HINT.search("\n".join(script.lines)) else ():
        if (match := _MISJOINED.match(line)) and match[1] in (*words, "CHECK"):
            written = line[match.start(1) : match.end() - 1]
            if written not in words:
                mended = Suggestion(number, number, f"{line[: match.start(2)]}-{line[match.end(2) :]}")
                message = f"FileCheck does not read {quote(written)} as a directive, so this checks nothing."
                key, advice = "".join(line[match.start(1) :].split()), "Write a hyphen for the underscore."
                flaw = Flaw(FlawKind.UNCOLLECTED, key, message, advice, mended)
                yield flaw.at(path, script, number, number)
        elif match := _MUTED_CHECK.match(line) or _MUTED_COMMAND.match(line):
            is_read = number in script.keywords or any(word.startswith(match[1]) for word in words)
            if not is_read:
                muted.setdefault(match[1], number)
    for prefix, number in muted.items():
        site = Site(path=path, line=number, end_line=number, kind="lit.renamed", form=_RENAMED, scope=prefix)
        # The rest of the test still runs, so the site selects nothing.
        comments, source = script.comments(number, number), script.excerpt(number, number)
        yield replace(site, effect="silent", covers=(path,), comments=comments, source=source)


def _without_filecheck(path: str, script: LitScript) -> Iterator[Flaw]:
    commands = [line.rest.strip() for line in script.with_keyword("RUN")]
    # A file that only runs `true` is the input of other tests.
    if any(map(_MAY_CHECK.search, commands)) or set(commands) == {"true"}:
        return
    # A command that was muted on purpose is a site already, and an expected failure checks nothing yet.
    if script.with_keyword("XFAIL") or any("FileCheck" in line for line in script.lines):
        return
    # A test of diagnostics checks those, and often keeps the labels of the test that it was copied from.
    check = _CHECK_OF_CODE if any("-verify" in command for command in commands) else _CHECK
    if first := next((number for number, line in enumerate(script.lines, 1) if check.match(line)), None):
        message = "No `RUN:` line calls FileCheck, so the `CHECK` lines of this file check nothing."
        advice = "Pipe the output into `FileCheck %s`, or delete them."
        yield Flaw(FlawKind.UNCOLLECTED, "CHECK", message, advice).at(path, script, first, first)
