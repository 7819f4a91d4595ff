"""The real server beside the fake GitHub, both gone afterwards however the run ends."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory
from types import FrameType

from examples.demo import project
from examples.demo.posts import MissingPostError
from tests.app.harness import RunningApp
from tests.fake_github import FakeGitHub, Repo

_STOP_SECONDS = 10
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stage() -> Iterator[tuple[RunningApp, Repo]]:
    os.environ.pop("FAKE_GITHUB_CONTRACT", None)  # It needs schemas that may not have been downloaded.
    _on_stop_signal(_leave)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="skipwarden-demo-"))
        github = stack.enter_context(FakeGitHub())
        # The server inherits no settings, and in this home it finds no saved credentials either.
        app = RunningApp(github, folder, HOME=folder, TMPDIR=folder)
        stack.callback(_stop, app)
        stack.callback(_on_stop_signal, signal.SIG_IGN)
        try:
            app.start()
            yield app, github.create_repo(project.NAME, project.FILES)
        except MissingPostError as error:
            sys.exit(f"{error} The server's log ends:\n{app.log[-3000:]}")
        except AssertionError as error:  # The harness says why the server died or stalled.
            sys.exit(str(error) or repr(error))


def _stop(app: RunningApp) -> None:
    """Ask first, so that the server ends its worker processes before it goes."""
    if app.process:
        app.process.terminate()
        with suppress(TimeoutExpired):
            app.process.wait(_STOP_SECONDS)
    app.kill()


def _on_stop_signal(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


def _leave(number: int, _frame: FrameType | None) -> None:
    _on_stop_signal(signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    sys.exit(128 + number)
