"""Fixtures for the tests of the App. `tests/app/harness.py` says how to use them."""

import gc
from contextlib import ExitStack

import pytest

from tests.app.forked import ForkedServer
from tests.app.harness import RunningApp
from tests.fake_github import FakeGitHub, Settings
from tests.fake_github.fixtures import github  # noqa: F401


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
