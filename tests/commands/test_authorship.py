"""A person is charged only with a command that they wrote."""

import random

import pytest

from handlers.commands.authorship import CommentVersion, last_edit
from handlers.commands.matching import requests_on
from handlers.commands.parser import command_lines

TAG, RERUN = "/tag-run-ci-label", "/rerun-failed-ci"
COMMANDS = [TAG, f"{TAG} extra", RERUN, "/Tag_And_Rerun_CI", "/skipwarden waive silent-skip it is meant"]
# What stands before and after a command, so that it is none.
COVERS = [
    *[("```\n", ""), ("~~~sh\n", "\n~~~"), ("`", "`"), ("<pre>\n", "\n</pre>"), ("<code>", "</code>")],
    *[("> ", ""), ("> He wrote\n", ""), ("<blockquote>\n\n", "\n\n</blockquote>")],
    *[("<!--\n", "\n-->"), ("<!-- ", " -->"), ("<!-- note -->", "")],
    *[("Please ", ""), ("- ", ""), ("# ", ""), ("    ", ""), ("\\", ""), ("**", "**"), ("/retest ", "")],
]
PROSE = ["Thanks!", "The log is below.", "```", "Not /tag-run-ci-label yet.", "<!-- x -->", "> hm", ""]


def charged(*versions):
    """The names of the commands that the last editor is charged with."""
    return [
        request.command.name for request in last_edit([CommentVersion(*each) for each in versions]).written
    ]


def is_live(body):
    return any(request for line in command_lines(body) for request in requests_on(line))


def uncoverings(dice, command):
    """Yield a command under several covers, and each text on the way to the bare one."""
    pieces = [command]
    for before, after in dice.choices(COVERS, k=dice.randint(1, 3)):
        pieces = [before, *pieces, after]
    while True:
        yield "".join(pieces)
        if len(pieces) == 1:
            return
        pieces.pop(dice.choice([at for at, piece in enumerate(pieces) if piece != command]))


@pytest.mark.parametrize("editors", [["maintainer"], ["author"], ["maintainer", "author", "another"]])
def test_no_edit_that_only_exposes_a_line_gives_a_command(editors):
    dice, exposures = random.Random(11), 0
    for _ in range(150):
        first, *later = uncoverings(dice, dice.choice(COMMANDS))
        if is_live(first):
            continue
        versions = [("author", first)]
        for text in later:
            above, below = dice.choices(PROSE, k=2) if dice.random() < 0.4 else ("", "")
            body = f"{above}\n\n{text}\n\n{below}".replace("\n", dice.choice(["\n", "\r\n"]))
            exposures += is_live(body) and not is_live(versions[-1][1])
            versions.append((dice.choice(editors), body))
            assert charged(*versions) == [], versions
    assert exposures > 100


def test_no_mending_of_another_persons_line_gives_a_command():
    dice = random.Random(12)
    for _ in range(200):
        texts = [dice.choice(COMMANDS)]
        # Spoil it step by step. The maintainer then takes the way back, and goes on to reword it.
        for _ in range(dice.randint(1, 3)):
            at, text = dice.randrange(len(texts[-1])), texts[-1]
            put = dice.choice(["", "x", "\n", "<!-- a note -->", "&#47;", " ", text[at] * 2])
            texts.append(text[:at] + put + text[at + dice.randint(0, 1) :])
        versions = [("author", texts.pop())]
        for text in [*reversed(texts), *(f"{text} now" for text in texts[:1])]:
            versions.append(("maintainer", text))
            assert charged(*versions) == [], versions


def test_a_line_that_the_editor_adds_is_theirs_whatever_else_is_there():
    dice = random.Random(13)
    for _ in range(100):
        body, command = "\n".join(dice.choices(PROSE, k=4)), dice.choice(COMMANDS)
        editor = dice.choice(["author", "maintainer"])
        names = [request.command.name for request in requests_on(command)]
        versions = [("author", body), (editor, f"{command}\n\n{body}")]
        assert charged(*versions) == names, versions
        assert charged(*versions, (editor, f"{command} again\n\n{body}")) == names, versions


@pytest.mark.parametrize(
    ("versions", "names"),
    [
        ([("a", "/rerun-faild-ci"), ("a", RERUN)], [RERUN]),
        ([("a", "rerun-failed-ci"), ("a", RERUN)], [RERUN]),
        ([("a", f"{RERUN} now"), ("a", RERUN)], [RERUN]),
        ([("a", RERUN), ("a", "Never mind."), ("a", RERUN)], [RERUN]),
        ([("a", "Flaky?"), ("m", f"Flaky.\n{RERUN}")], [RERUN]),
        ([("a", TAG), ("m", f"{TAG} {RERUN}")], [RERUN]),
        ([("a", f"```\n{TAG}"), ("m", f"```\n```\n{TAG}\n\n{RERUN}")], [RERUN]),
        # Cut in one edit, and pasted in the next.
        ([("a", f"> {TAG}"), ("m", "Moving it."), ("m", f"Moving it.\n{TAG}")], []),
        # The fence is closed, and the line is quoted below.
        ([("a", f"```\n{TAG}"), ("m", f"```\n```\n{TAG}\n```\n{TAG}\n```")], []),
        # Someone else put it in the editor's own comment, or changed what it asks for.
        ([("m", "Hm."), ("w", f"Hm.\n{TAG} soon"), ("m", f"Hm.\n{TAG}")], []),
        ([("a", "Hm."), ("m", TAG), ("a", f"{TAG} extra x"), ("m", f"{TAG} extra")], []),
        ([(None, RERUN), ("a", f"{RERUN} now")], []),
    ],
)
def test_whose_command_it_is(versions, names):
    assert charged(*versions) == names
