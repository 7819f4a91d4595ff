"""Each fault that `skipwarden doctor` knows, made on the fake GitHub."""

import json
import socket

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from handlers.doctor.examine import CHECKS, examine
from tests.support import run_cli


@pytest.fixture
def environment(github, tmp_path):
    """A set-up with nothing wrong."""
    github.create_repo()
    github.webhooks.configured_url = "https://hooks.example/api/github/webhooks"
    deliver(github, 202)
    places = {"DATABASE_URL": f"sqlite:///{tmp_path}/data/jobs.sqlite", "XDG_CONFIG_HOME": str(tmp_path)}
    return github.app_env() | places


def deliver(github, status, event="pull_request", action="opened"):
    delivery = github.webhooks.send(event, {"action": action})
    delivery.status = status
    return delivery


def faults(environment):
    """Map the check and status of each fault to its text."""
    found = {}
    for each in examine(environment):
        assert "hunter2" not in str(each)
        if each.status in ("warning", "error"):
            key = f"{each.check} {each.status}"
            found[key] = f"{found.get(key, '')}{each.message} {each.remedy}\n"
    return found


def only(environment, key):
    found = faults(environment)
    assert list(found) == [key], found
    return found[key]


def test_a_sound_set_up_passes_and_nothing_changes(github, environment, tmp_path):
    done = run_cli("doctor", "--format", "json", env=environment, cwd=tmp_path)
    checks = [(each["check"], each["status"]) for each in json.loads(done.stdout)["checks"]]
    assert (done.returncode, checks) == (0, [(check, "ok") for check in CHECKS])
    assert (github.log.writes, list(tmp_path.iterdir())) == ([], [])


def test_with_no_credentials_it_says_how_to_begin_and_passes_nothing_unseen(github, tmp_path):
    done = run_cli(
        "doctor", env={"XDG_CONFIG_HOME": str(tmp_path), "GITHUB_API_URL": github.api_url}, cwd=tmp_path
    )
    assert (done.returncode, github.log.all) == (1, [])
    assert "Run `skipwarden serve`" in done.stdout
    assert done.stdout.endswith("1 error and 7 unknown.\n")


@pytest.mark.parametrize(
    ("changes", "key", "text"),
    [
        ({"WEBHOOK_SECRET": ""}, "credentials error", "lacks WEBHOOK_SECRET"),
        ({"PRIVATE_KEY": "hunter2"}, "credentials error", "use the .pem file"),
        ({"PRIVATE_KEY": "", "PRIVATE_KEY_PATH": "~.ssh/key.pem"}, "credentials error", "no home folder"),
        ({"APP_ID": "1"}, "key error", "refuses this key for App 1"),
        ({"APP_ID": "hunter2"}, "key error", "APP_ID must be"),
        ({"SKIPWARDEN_LEASE": "1m"}, "settings error", "number of seconds"),
        ({"PORT": "http"}, "settings error", "PORT must be"),
        ({"GITHUB_API_URL": "https://me:hunter2@git.example"}, "settings error", "must look like"),
        ({"DATABASE_URL": "mysql://me:hunter2@localhost/a"}, "database error", "must look like"),
        ({"DATABASE_URL": "postgresql://me:a@hunter2@localhost/a"}, "database error", "%40"),
    ],
)
def test_a_wrong_setting(environment, changes, key, text):
    assert text in only(environment | changes, key)


def test_services_that_do_not_answer(environment):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        down = {"GITHUB_API_URL": f"http://{address}", "DATABASE_URL": f"postgres://me:hunter2@{address}/a"}
        found = faults(environment | down)
    assert f"No answer from {address}" in found["key error"]
    assert "Check that it runs" in found["database error"]


def test_an_address_that_is_not_the_api(github, environment):
    assert "HOST/api/v3" in only(environment | {"GITHUB_API_URL": f"{github.api_url}/x"}, "key error")


def test_another_apps_key_in_a_file_that_all_can_read(environment, tmp_path):
    pem = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path = tmp_path / "key.pem"
    path.write_bytes(pem)
    path.chmod(0o644)
    found = faults(environment | {"PRIVATE_KEY": "", "PRIVATE_KEY_PATH": str(path)})
    assert f"chmod 600 {path}" in found["credentials warning"]
    assert "must list the private key SHA256:" in found["key error"]


@pytest.mark.parametrize(
    ("skew", "key", "text"),
    [(-300, "clock error", "ahead of"), (900, "clock error", "behind"), (35, "clock warning", "behind")],
)
def test_a_wrong_clock_is_not_blamed_on_the_key(github, environment, skew, key, text):
    github.settings.clock_skew = skew
    assert text in only(environment, key)


def test_permissions_and_events(github, environment):
    github.app.owner = "acme"
    github.app.permissions |= {"actions": "read", "administration": "read"}
    github.app.events = ["pull_request", "create", "workflow_run", "merge_group"]
    found = faults(environment)
    page = f"{github.web_url}/organizations/acme/settings/apps/skipwarden/permissions"
    assert f"lacks actions (write). Grant that at {page}" in found["permissions error"]
    assert "administration (read)" in found["permissions warning"]
    assert "not subscribed to issue_comment." in found["events error"]


def test_the_way_to_a_merge_queue_is_shown_step_by_step_and_fails_nothing(github, environment, tmp_path):
    app, (installation,) = github.app, github.installations.values()
    del app.permissions["merge_queues"], installation.permissions["merge_queues"]
    app.events.remove("merge_group")
    found = faults(environment)
    assert list(found) == ["permissions warning", "events warning"]
    assert (
        "lacks merge_queues (read). Reviews work, but a merge queue gets no" in found["permissions warning"]
    )
    assert f"{github.web_url}/settings/apps/skipwarden/permissions" in found["events warning"]
    assert run_cli("doctor", env=environment, cwd=tmp_path).returncode == 0

    app.permissions["merge_queues"] = "read"
    assert "not subscribed to merge_group" in faults(environment)["events warning"]
    app.events.append("merge_group")
    waiting = only(environment, "installations warning")
    assert "acme has not granted merge_queues (read)" in waiting
    assert "times out. An owner of acme must accept" in waiting
    installation.permissions["issues"] = "read"
    assert "issues (write)" in only(environment, "installations error")

    installation.accept_permissions()
    deliver(github, 202)
    assert faults(environment) == {}


def test_the_right_to_push_is_neither_needed_nor_surplus(github, environment):
    def said():
        return next(each.message for each in examine(environment) if each.check == "permissions")

    assert "Trials and resolving threads would take contents (write)" in said()
    github.app.permissions["contents"] = "write"
    assert "acme has not granted contents (write). Reviews work" in only(environment, "installations warning")
    github.repos["acme/widgets"].installation.accept_permissions()
    deliver(github, 202)
    assert faults(environment) == {}
    assert "with the optional contents (write)" in said()


def test_each_installation_is_checked(github, environment):
    github.settings.max_page_size = 1
    github.create_repo("late/widgets").installation.permissions["issues"] = "read"
    github.create_repo("paused/widgets").installation.suspend()
    found = faults(environment)
    assert "late has not granted issues (write)" in found["installations error"]
    assert "paused is suspended" in found["installations warning"]
    github.installations.clear()
    assert "/installations/new" in faults(environment)["installations warning"]


@pytest.mark.parametrize(
    ("url", "key", "text"),
    [
        ("", "webhook error", "no webhook address"),
        ("https://https//hooks.example", "webhook error", "is malformed"),
        ("https://0.0.0.0:3000/api/github/webhooks", "webhook error", "cannot reach"),
        ("https://me:hunter2@relay.example/hunter2?hunter2", "webhook warning", "does not end in"),
        ("http://hooks.example/api/github/webhooks", "webhook warning", "HTTPS"),
    ],
)
def test_a_wrong_webhook_address(github, environment, url, key, text):
    github.webhooks.configured_url = url
    assert text in only(environment, key)


def test_a_webhook_with_no_secret(github, environment):
    github.app.webhook_secret = ""
    assert "has no secret" in only(environment, "webhook error")


@pytest.mark.parametrize(("status", "text"), [(401, "WEBHOOK_SECRET"), (404, "ending in"), (0, "Start the")])
def test_failed_deliveries(github, environment, status, text):
    failed = deliver(github, status)
    assert text in only(environment, "deliveries error")
    deliver(github, 202)
    assert "1 of the last 3 never arrived" in only(environment, "deliveries warning")
    github.webhooks.redeliver(failed).status = 202
    deliver(github, 403, "ping")
    assert faults(environment) == {}


def test_a_missed_event_that_the_server_ignores_is_no_fault_once_others_arrive(github, environment):
    deliver(github, 0, "check_run", "completed")
    assert "Start the server" in only(environment, "deliveries error")
    deliver(github, 202)
    (found,) = [each for each in examine(environment) if each.check == "deliveries"]
    assert found.status == "ok"
    assert found.message == "2 of the last 3 arrived. The server has no use for the rest."


def test_a_call_that_fails_leaves_its_check_unknown(github, environment):
    github.faults.fail("GET", "deliveries", status=403)
    assert [each.check for each in examine(environment) if each.status == "unknown"] == ["deliveries"]


def test_a_database_file_that_cannot_be_used(environment, tmp_path):
    (tmp_path / "data").write_text("")
    assert "is not a folder" in only(environment, "database error")
    (tmp_path / "data").unlink()
    (tmp_path / "data").mkdir()
    (tmp_path / "data/jobs.sqlite").write_text("not a database, " * 100)
    assert "is damaged" in only(environment, "database error")
