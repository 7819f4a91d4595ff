"""The webhook's door, and starting up."""

import json
import socket
from base64 import b64encode

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.errors import InputError
from bot.queue.job import Job
from handlers.settings import read_settings
from tests.app.forked import refused_start
from tests.app.harness import RunningApp, post
from tests.app.samples import faulty_pull, statuses
from tests.fake_github import FakeGitHub
from tests.support import NO_GITHUB


@pytest.mark.parametrize("signature", [None, "sha256=" + "0" * 64, "sha256=é", "sha1=" + "0" * 40])
def test_a_badly_signed_delivery_is_refused(app, signature):
    assert post(app, b"{}", x_hub_signature_256=signature) == 401


@pytest.mark.parametrize(
    ("body", "changes"),
    [
        (b"not JSON", {}),
        (b"[]", {}),
        (b'{"action": "opened"}', {}),
        (b"{}", {"x_github_delivery": None}),
        (b"{}", {"content_type": "text/plain"}),
    ],
)
def test_a_signed_delivery_that_is_no_event_is_refused(app, body, changes):
    assert post(app, body, **changes) == 400


def test_a_large_event_that_we_do_not_need_is_acknowledged(app):
    assert post(app, json.dumps({"zen": "z" * 3_000_000}).encode(), x_github_event="ping") == 202
    assert app.health() == {"status": "ok", "unfinished_jobs": 0}


def test_form_deliveries_work(app):
    app.github.webhooks.content_type = "form"
    assert statuses(faulty_pull(app)) == ["open"]


def test_an_edited_title_starts_no_review(app):
    pull = faulty_pull(app)
    app.github.log.clear()
    pull.edit(title="A better title")
    app.settle()
    assert app.github.log.all == []


def test_an_enterprise_server_works_from_a_folder_with_packages_of_our_names(tmp_path):
    for package in ("bot", "handlers", "templates"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise SystemExit('the wrong package')\n")
    with FakeGitHub(enterprise=True) as github, RunningApp(github, tmp_path) as app:
        assert statuses(faulty_pull(app)) == ["open"]
        assert github.app.webhook_secret not in app.log


def test_it_names_the_missing_credentials(tmp_path):
    line = refused_start(
        {
            "APP_ID": "1",
            "PRIVATE_KEY": "",
            "PRIVATE_KEY_PATH": "",
            "WEBHOOK_SECRET": " ",
            "GITHUB_API_URL": NO_GITHUB,
            "HOME": str(tmp_path),
        },
        tmp_path,
    )
    assert line == "skipwarden: cannot start without PRIVATE_KEY (or PRIVATE_KEY_PATH) and WEBHOOK_SECRET"


def test_it_refuses_another_apps_key(app, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    assert "does not accept APP_ID" in refused_start(
        app.environment | {"PRIVATE_KEY": key.decode()}, tmp_path
    )


def test_it_refuses_a_port_or_a_database_that_is_in_use(app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"PORT {port}" in refused_start(app.environment | {"PORT": port}, app.folder)
    assert "another server is using" in refused_start(app.environment, app.folder)


def test_a_database_that_is_down_is_reported_without_its_password(app, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgres://user:hunter2@127.0.0.1:{deaf.getsockname()[1]}/jobs"
        line = refused_start(app.environment | {"DATABASE_URL": url}, tmp_path)
    assert line.startswith("skipwarden: DATABASE_URL: cannot use the database")
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "http"),
        ("PRIVATE_KEY", "hunter2"),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/db"),
        ("DATABASE_URL", "sqlite:///:memory:"),
        ("GITHUB_API_URL", "localhost/api/v3"),
        ("SKIPWARDEN_WRITE_INTERVAL", "nan"),
        ("LOG_LEVEL", "loud"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(app, name, value):
    with pytest.raises(InputError, match=name) as caught:
        read_settings(app.environment | {name: value})
    assert "hunter2" not in str(caught.value)


def test_the_key_is_read_however_it_was_saved(app, tmp_path):
    key = app.github.app.private_key.strip()
    (tmp_path / "key.pem").write_bytes(key.replace("\n", "\r\n").encode("utf-16"))
    for given in (
        {"PRIVATE_KEY": '"' + key.replace("\n", "\\n") + '"'},
        {"PRIVATE_KEY": b64encode(key.encode()).decode()},
        {"PRIVATE_KEY": "", "PRIVATE_KEY_PATH": str(tmp_path / "key.pem")},
    ):
        assert read_settings(app.environment | given).private_key == key


def test_a_job_stored_by_the_first_release_still_reads():
    stored = '{"version": 1, "kind": "review", "installation": 7, "repository": "A/b", "number": 3, "new": 0}'
    job = Job.from_json(json.loads(stored))
    assert (job.kind, job.partition, job.attempt) == ("review", "a/b#3", 1)
    assert Job.from_json(json.loads(json.dumps(job.to_json()))) == job
