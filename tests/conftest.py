"""Fixtures for the tests of the App. `tests/app/harness.py` says how to use them."""

import gc
from contextlib import ExitStack

import pytest

from tests.app.forked import ForkedServer
from tests.app.harness import RunningApp
from tests.fake_github import FakeGitHub, Settings
from tests.fake_github.fixtures import github  # noqa: F401

# A test that needs the server costs about a second, so `make test` keeps only the App's main path.
_MAIN_PATH = ("tests/app/test_review.py", "tests/app/test_ticks.py", "tests/app/test_commands_rerun.py")
_WITH_OWN_PROCESSES = (
    *("tests/operations/", "tests/examples/", "tests/app/test_files.py", "tests/app/test_server.py"),
    *("tests/setup/test_action.py", "tests/setup/test_page.py", "tests/cli/test_preview.py"),
)
_OTHER_TARGETS = ("contract", "browser", "postgres", "faults")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_slow = {"app", "start_app"} & set(item.fixturenames) or item.nodeid.startswith(_WITH_OWN_PROCESSES)
        is_placed = item.nodeid.startswith(_MAIN_PATH) or any(map(item.get_closest_marker, _OTHER_TARGETS))
        if is_slow and not is_placed:
            item.add_marker("server")


def pytest_configure():
    # Looking for garbage among all that the tests import took a tenth of their time.
    gc.set_threshold(50_000, 20, 100)


@pytest.fixture(scope="session")
def shared_app(tmp_path_factory):
    with FakeGitHub() as fake, RunningApp(fake, tmp_path_factory.mktemp("app"), ForkedServer) as running:
        yield running


@pytest.fixture
def app(shared_app):
    fake = shared_app.github
    if shared_app.process.poll() is not None:
        shared_app.start()
    fake.log.clear()
    earlier = len(shared_app.log)
    yield shared_app
    fake.faults.clear()
    fake.settings = Settings()
    fake.webhooks.down, fake.webhooks.duplicates, fake.webhooks.content_type = False, 0, "json"
    fake.webhooks.release()
    shared_app.settle()
    log = shared_app.log[earlier:]
    print(log)  # pytest shows it if the test failed.
    assert "Traceback" not in log


@pytest.fixture
def start_app(github, tmp_path):  # noqa: F811
    """Start a server of the test's own, on the `github` fixture, with further environment variables."""
    with ExitStack() as stack:

        def start(spawn=ForkedServer, **environment):
            running = RunningApp(github, tmp_path, spawn, **environment)
            stack.callback(lambda: print(running.log))
            return stack.enter_context(running)

        yield start
