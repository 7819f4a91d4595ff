"""Give a command through the fake GitHub, and see what came of it."""

import json
from typing import NamedTuple

RERUN, TAG, BOTH = "/rerun-failed-ci", "/tag-run-ci-label", "/tag-and-rerun-ci"
AUTHOR, WRITER, STRANGER = "contributor", "maintainer", "passer-by"
PERMISSIONS = ".github/CI_PERMISSIONS.json"
CONFIG = ".github/skipwarden.yml"


class Said(NamedTuple):
    reactions: list[str]
    reply: str


def quietly(app, act):
    """Let something happen that the App does not hear of."""
    app.github.webhooks.down = True
    result = act()
    app.github.webhooks.flush()
    app.github.webhooks.down = False
    return result


def open_pull(app, files=None, **options):
    """Open a pull request that changes no skip, so that all our comments on it are replies."""
    repo = app.create_repo({"README.md": "one\n", **(files or {})})
    # Commands need no review, which would take as long as the rest of the test.
    return quietly(app, lambda: repo.open_pull({"README.md": "two\n"}, **{"fork": True, **options}))


def failed_pull(app, files=None):
    pull = open_pull(app, files)
    return pull, quietly(app, lambda: pull.run_ci("failure"))


def replies(pull):
    return [c for c in pull.bot_comments if c.body.startswith("<!-- skipwarden:reply ")]


def say(app, pull, text, by=WRITER):
    earlier = len(replies(pull))
    comment = pull.comment(text, by=by)
    app.settle()
    return Said(comment.reactions, "\n".join(c.body.partition("\n\n")[2] for c in replies(pull)[earlier:]))


def permissions(**entries):
    return {PERMISSIONS: json.dumps(entries)}
