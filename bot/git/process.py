"""Run git so that it starts no program that the repository names, and writes nothing."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot import limits
from bot.errors import InputError

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",
    "log.showSignature": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_FILTER_OFF = {"clean": "", "smudge": "", "process": "", "required": "false"}


class NoGitError(InputError):
    pass


class Git:
    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder = folder
        # Messages are matched in English. A partial clone fetches only if the user asks for that.
        self._environment = {"GIT_NO_LAZY_FETCH": "1", **environment}
        self._environment |= {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
        if self._environment["GIT_NO_LAZY_FETCH"] == "1":
            self._environment["GIT_ALLOW_PROTOCOL"] = "none"  # For versions that predate the variable.
        self._configure(_SETTINGS)

    def disarm_filters(self) -> None:
        """Blank every filter: git has no switch for them, and runs them to compare a file on disk."""
        keys = self.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout
        drivers = {os.fsdecode(key).rpartition(".")[0] for key in keys.split(b"\0") if key}
        self._configure({f"{name}.{key}": off for name in drivers for key, off in _FILTER_OFF.items()})

    def start(self, *args: str, stderr: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", "-C", str(self.folder), *args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=self._environment,
            )
        except OSError as error:
            raise NoGitError(f"cannot run git ({error.strerror}): install it and put it on PATH") from error

    def attempt(self, *args: str) -> "subprocess.CompletedProcess[bytes]":
        with self.start(*args) as process:
            output, errors = process.communicate()
        return subprocess.CompletedProcess(args, process.returncode, output, errors)

    def run(self, *args: str) -> "subprocess.CompletedProcess[bytes]":
        done = self.attempt(*args)
        if done.returncode:
            raise InputError(f"git {args[0]} failed: {complaint(done.stderr)}")
        return done

    def _configure(self, settings: Mapping[str, str]) -> None:
        given = self._environment.get("GIT_CONFIG_COUNT", "")
        count = int(given) if given.isdecimal() else 0
        for index, (key, value) in enumerate(settings.items(), count):
            self._environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self._environment["GIT_CONFIG_COUNT"] = str(count + len(settings))


def complaint(stderr: bytes) -> str:
    return " ".join(stderr.decode(errors="replace").replace("fatal: ", "").split()) or "it gave no reason"


class GitObject(NamedTuple):
    oid: str
    content: bytes | None
    """None where it is past the size limit."""


class Objects:
    """One long-lived `git cat-file`, started again when it has died or been cut short."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None

    def get(self, name: str) -> GitObject | None:
        if "\n" in name:
            return None
        process = self._process = self._process or self._git.start(
            "cat-file", "--batch", stderr=subprocess.DEVNULL
        )
        assert process.stdin is not None
        assert process.stdout is not None
        with suppress(BrokenPipeError):
            process.stdin.write(os.fsencode(name) + b"\n")
            process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:
            self.close()
        if len(header) != 3 or not header[2].isdigit():
            return None
        oid, size = header[0].decode(), int(header[2])
        if size > limits.SOURCE_BYTES:
            self.close()
            return GitObject(oid, None)
        content = process.stdout.read(size)
        if process.stdout.read(1) != b"\n":
            self.close()
            return None
        return GitObject(oid, content)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()
