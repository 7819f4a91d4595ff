"""`/skipwarden review`, `summary`, `waive` and `help`."""

from pathlib import Path

import pytest

from handlers.commands.catalogue import COMMANDS
from tests.app.commanding import AUTHOR, STRANGER, open_pull, say
from tests.app.samples import faulty_pull, statuses, summary


def test_review_puts_back_a_deleted_summary(app):
    pull = faulty_pull(app)
    summary(pull).delete()
    assert say(app, pull, "/skipwarden review", by=STRANGER).reactions == ["confused"]
    assert say(app, pull, "/Skipwarden  Review") == (["+1"], "")
    assert "Maintainers' checklist" in summary(pull).body


def test_summary_is_posted_with_nothing_to_report(app):
    pull = open_pull(app)
    assert say(app, pull, "/skipwarden summary", by=STRANGER).reactions == ["confused"]
    assert say(app, pull, "/skipwarden summary", by=AUTHOR) == (["+1"], "")
    assert "No skips changed." in summary(pull).body


def test_a_waiver_is_recorded_with_who_and_why_and_outlives_a_push(app):
    pull = faulty_pull(app)
    said = say(app, pull, "/skipwarden waive `Disabled_But_Timed`: ask @lee --> *later*")
    pull.push({"README.md": "more\n"})
    app.settle()
    assert said.reactions == ["+1"]
    assert "`disabled-but-timed` (1 finding), by `maintainer`: `ask @lee --> *later*`" in summary(pull).body
    assert (statuses(pull), pull.check.conclusion) == (["waived"], "success")


def test_a_waiver_that_is_refused_says_why(app):
    pull = faulty_pull(app)
    for arguments, by, why in [
        ("disabled-but-timed it is fine", AUTHOR, "may not waive"),
        ("disabled-but-timed", "maintainer", "give a rule and a reason"),
        ("", "maintainer", "give a rule and a reason"),
        ("disabled-but-tired it is fine", "maintainer", "Did you mean `disabled-but-timed`?"),
    ]:
        said = say(app, pull, f"/skipwarden waive {arguments}", by=by)
        assert said.reactions == ["confused"]
        assert why in said.reply
    assert statuses(pull) == ["open"]


@pytest.mark.parametrize(
    ("text", "reaction"),
    [("/skipwarden help", "+1"), ("/skipwarden", "+1"), ("/skipwarden @all", "confused")],
)
def test_help_lists_every_command(app, text, reaction):
    said = say(app, open_pull(app), text, by=STRANGER)
    assert said.reactions == [reaction]
    assert all(f"| `{command.usage}` |" in said.reply for command in COMMANDS)


def test_a_misspelt_command_gets_the_nearest(app):
    said = say(app, open_pull(app), "/skipwarden reveiw")
    assert said.reply == "`/skipwarden reveiw` is not a command. Did you mean `/skipwarden review`?"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_the_manual_says_what_the_help_says(command):
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    assert f"| `{command.usage}` | {command.summary} | {command.who} |" in manual
