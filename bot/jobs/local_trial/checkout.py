"""Put lifted files in the working tree, and take them out again whatever happens."""

import json
import signal
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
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
        self._lost: list[str] = []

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
            self._tell_of_losses()
            try:
                with _on_ending(signal.default_int_handler):
                    yield
            finally:
                self._tell_of_losses()
        finally:
            lock.release()

    def _tell_of_losses(self) -> None:
        if self._lost:
            raise InputError(
                "a file was edited where its skips were lifted, so put them back by hand from `git diff`. "
                f"In the commit they are at {', '.join(self._lost)}"
            )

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
            return True
        merged = None if now is None else self._merged(file, now)
        if now is None or merged is None:
            self._lost += (f"{file.path}:{line}" for line in _lifted_lines(file))
            return False
        replace_file(place, now, merged)
        self._warn(
            f"{file.path} was edited while its skips were lifted: it keeps the edit, and has them back"
        )
        return True

    def _merged(self, file: FileFix, now: bytes) -> bytes | None:
        with TemporaryDirectory(prefix="skipwarden-") as scratch:
            states = {Path(scratch, "now"): now, Path(scratch, "lifted"): file.after}
            states[Path(scratch, "before")] = file.before
            for path, data in states.items():
                path.write_bytes(data)
            done = self._repository.git.attempt("merge-file", "--stdout", *map(str, states))
        return None if done.returncode else done.stdout


def _lifted_lines(file: FileFix) -> list[int]:
    edits = SequenceMatcher(None, file.before.splitlines(), file.after.splitlines()).get_opcodes()
    return [start + 1 for kind, start, *_ in edits if kind != "equal"]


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
