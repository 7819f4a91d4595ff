"""The server's log."""

import json
import logging
import sys

import pytest

from bot.queue.logs import LogFormatter, log_fields
from tests.app.samples import faulty_pull


def test_every_line_is_json_and_a_jobs_lines_name_its_delivery(github, start_app, database_url):
    app = start_app(DATABASE_URL=database_url, LOG_LEVEL="debug")
    github.faults.fail("POST", "/reviews$")
    pull = faulty_pull(app)
    assert app.stop() == 0

    lines = [json.loads(line) for line in app.log.splitlines()]
    guid = github.webhooks.sent("pull_request")[0].guid
    stored, failed, _, done = [line for line in lines if line.get("delivery") == guid]
    assert stored["message"] == "Stored 1 job"
    assert (failed["level"], failed["attempt"], "502" in failed["message"]) == ("warning", 1, True)
    assert (done["job"], done["repository"], done["number"]) == ("review", pull.repo.full_name, 1)

    tokens = {call.headers["authorization"].split()[1] for call in github.log.all}
    secrets = [*tokens, github.app.webhook_secret, github.app.private_key.splitlines()[1], database_url]
    assert len(tokens) >= 2
    assert [secret for secret in secrets if secret in app.log] == []


@pytest.mark.parametrize("as_json", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "the secret is known-hunter2",
        "ghs_hunter2hunter2hunter2",
        "github_pat_11A_hunter2hunter2hunter2",
        "{'authorization': 'Bearer hunter2'}",
        "eyJhbGci.hunter2.c2ln",
        "postgresql://warden:a@hunter2@db/jobs",
        "https://storage.example/log?se=1&sig=hunter2%3D&sp=r",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_that_a_library_lets_slip_is_hidden(text, as_json):
    try:
        raise ValueError(text)
    except ValueError:
        record = logging.LogRecord("library", logging.ERROR, "", 0, "Saw %s\x1b[2J", (text,), sys.exc_info())
    with log_fields(delivery="abc"):
        line = LogFormatter(["known-hunter2"], as_json=as_json).format(record)

    assert (line.count("[hidden]"), "hunter2" in line, "\x1b" in line) == (2, False, False)
    if as_json:
        assert (json.loads(line)["delivery"], "\n" in line) == ("abc", False)
