"""The file in which the set-up page leaves the App's credentials."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from bot.errors import InputError
from bot.text import decode, join_words
from handlers.addresses import api_url

VARIABLES = ("APP_ID", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET")

_VERSION = 1
_SAVED = ("APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET", "GITHUB_API_URL")
_MOST_BYTES = 64 * 1024


def credentials_path(environment: Mapping[str, str]) -> Path:
    """Not in the working folder, which may be a repository: a key there is one `git add` from public."""
    folder = environment.get("XDG_CONFIG_HOME", "").strip() or "~/.config"
    path = environment.get("SKIPWARDEN_CREDENTIALS", "").strip() or f"{folder}/skipwarden/credentials.json"
    # `Path.expanduser` raises for a user with no home, as in some containers.
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def has_credentials(environment: Mapping[str, str]) -> bool:
    """Say whether there is any part of them."""
    return any(environment.get(name, "").strip() for name in VARIABLES)


def with_saved(environment: Mapping[str, str]) -> dict[str, str]:
    """Add the saved credentials, unless the environment has some: halves of two Apps must not mix."""
    path = credentials_path(environment)
    if has_credentials(environment) or not (saved := _read(path)):
        return dict(environment)
    if environment.get("GITHUB_API_URL", "").strip() and api_url(environment) != api_url(saved):
        raise InputError(
            f"{path} holds an App of {api_url(saved)}, but GITHUB_API_URL is {api_url(environment)}:"
            " unset that, or name another file in SKIPWARDEN_CREDENTIALS"
        )
    return {**environment, **saved}


def check_can_save(path: Path) -> None:
    """GitHub shows the key once, so find out before it does."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(
            f"cannot save credentials in {path.parent}: {error.strerror}; set SKIPWARDEN_CREDENTIALS to a"
            " file that can be made, or set APP_ID, PRIVATE_KEY and WEBHOOK_SECRET"
        ) from None


def save(path: Path, values: Mapping[str, str]) -> None:
    """Write a new file that only its owner can read. Raises FileExistsError, and other OSErrors."""
    stored = {"version": _VERSION} | {name.lower(): values[name] for name in _SAVED}
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(json.dumps(stored, indent=2) + "\n")
            file.flush()
            os.fsync(descriptor)
    except OSError:
        path.unlink()
        raise


def _read(path: Path) -> dict[str, str] | None:
    try:
        with path.open("rb") as file:
            stored = json.loads(decode(file.read(_MOST_BYTES)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"cannot read the credentials in {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict):
        raise InputError(f"{path} is not the JSON that set-up saves: mend it, or move it away to set up anew")
    stored = {key.upper(): str(value or "").strip() for key, value in stored.items()}
    if stored.get("VERSION") != str(_VERSION):
        raise InputError(f'{path} does not say "version": {_VERSION}, the only one that this release reads')
    if missing := [name.lower() for name in _SAVED if not stored.get(name)]:
        raise InputError(f"{path} has no {join_words(missing, 'or')}")
    return {name: stored[name] for name in _SAVED}
