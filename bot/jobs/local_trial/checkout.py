"""Put lifted files in the working tree, and take them out again whatever happens."""

import json
import signal
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bot.engine.fixes import FileFix
from bot.errors import InputError, UnreadableError
from bot.folder import read_file
from bot.git.repository import Repository
from bot.rewrite import replace_file
from bot.text import plural

_FORMAT = 1
_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Workbench:
    """A journal in git's own folder holds both states of each file, from before the first is touched."""

    def __init__(self, repository: Repository, warn: Callable[[str], None]) -> None:
        self._repository, self._warn = repository, warn
        self._folder = Path(repository.lines("rev-parse", "--absolute-git-dir")[0])
        self._journal = self._folder / "skipwarden-trial.json"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other trials out, mend what a killed one left, and take any ending for a Ctrl-C."""
        lock = FileLock(self._folder / "skipwarden-trial.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError("another trial is running in this checkout") from None
        except OSError as error:
            raise InputError(f"cannot write to {self._folder}: {error.strerror}") from error
        try:
            if restored := self._restore():
                self._warn(f"restored {plural(restored, 'file')} that an interrupted trial had left lifted")
            with _on_ending(signal.default_int_handler):
                yield
        finally:
            lock.release()

    @property
    def is_interrupted(self) -> bool:
        return self._journal.exists()

    @contextmanager
    def lifted(self, files: Sequence[FileFix]) -> Iterator[None]:
        try:
            self._note(files)
            for file in files:
                replace_file(self._repository.root / file.path, file.before, file.after)
            yield
        finally:
            with _on_ending(signal.SIG_IGN):
                self._restore()

    def _note(self, files: Sequence[FileFix]) -> None:
        states = {
            file.path: [b64encode(data).decode() for data in (file.before, file.after)] for file in files
        }
        draft = self._journal.with_suffix(".new")
        try:
            draft.write_text(json.dumps({"format": _FORMAT, "files": states}))
            draft.replace(self._journal)
        except OSError as error:
            raise InputError(f"cannot write {self._journal}: {error.strerror}") from error

    def _restore(self) -> int:
        if not self.is_interrupted:
            return 0
        try:
            journal = json.loads(self._journal.read_text())
            if journal["format"] != _FORMAT:
                raise InputError(f"another release wrote {self._journal}: run its `skipwarden trial --diff`")
            noted = journal["files"]
            files = [FileFix(path, b64decode(old), b64decode(new)) for path, (old, new) in noted.items()]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self._journal} is damaged: look at `git diff` for lifted skips, and then delete it"
            ) from error
        restored, failures = 0, []
        for file in files:
            try:
                restored += self._put_back(file)
            except InputError as error:
                failures.append(str(error))
        if failures:
            raise InputError(f"{'; '.join(failures)}. The next trial will try again to restore the skips")
        self._journal.unlink()
        return restored

    def _put_back(self, file: FileFix) -> bool:
        place = self._repository.root / file.path
        try:
            now = read_file(place)
        except UnreadableError:
            now = None
        if now == file.before:
            return False
        # What was committed since, or checked out, is the user's choice.
        literal = f":(literal){file.path}"
        if not self._repository.git.run("status", "--porcelain", "--", literal).stdout:
            return False
        if now == file.after:
            replace_file(place, file.after, file.before)
        else:
            self._warn(
                f"{file.path} was edited while its skips were lifted, and is left as it is: see `git diff`"
            )
        return now == file.after


@contextmanager
def _on_ending(handler: Any) -> Iterator[None]:
    # Under `nohup`, a hang-up is meant to be ignored.
    earlier = {each: signal.getsignal(each) for each in _ENDINGS if signal.getsignal(each) != signal.SIG_IGN}
    for ending in earlier:
        signal.signal(ending, handler)
    try:
        yield
    finally:
        for ending, was in earlier.items():
            signal.signal(ending, was)
