"""Run every check that can run. One that cannot is reported as unknown, never as passed."""

import asyncio
import os
import shlex
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path

from bot.errors import InputError
from bot.text import join_words
from handlers import settings
from handlers.addresses import api_url
from handlers.credentials import credentials_path, has_credentials, with_saved
from handlers.doctor.database import check_database
from handlers.doctor.diagnosis import Diagnosis
from handlers.doctor.github import check_github

CHECKS = (
    *("settings", "credentials", "clock", "key", "permissions", "events"),
    *("installations", "webhook", "deliveries", "database"),
)
_NEW_CREDENTIALS = "The App's settings on GitHub can issue a new key. See Credentials in docs/deploy.md."
_SEE_DOCS = "The variables are listed in docs/app.md."


def examine(environment: Mapping[str, str]) -> list[Diagnosis]:
    found = list(_diagnoses(settings.given_in(environment)))
    done = {each.check for each in found}
    found += [Diagnosis(check, "unknown", "Not checked.") for check in CHECKS if check not in done]
    return sorted(found, key=lambda each: CHECKS.index(each.check))


def _diagnoses(given: dict[str, str]) -> Iterator[Diagnosis]:
    try:
        yield check_database(settings.database_url(given))
    except InputError as error:
        yield Diagnosis("database", "error", f"{error}.", "Correct it, or unset it to use a SQLite file.")

    saved = None if has_credentials(given) else credentials_path(given)
    key = None
    try:
        given = with_saved(given)
        key = yield from _check_credentials(given, saved)
    except InputError as error:
        yield Diagnosis("credentials", "error", f"{error}.", _NEW_CREDENTIALS)

    try:
        api = api_url(given)
    except InputError as error:
        yield Diagnosis("settings", "error", f"{error}.", _SEE_DOCS)
        return
    try:
        settings.check_options(given)
        yield Diagnosis("settings", "ok", f"GitHub is at {api}.")
    except InputError as error:
        yield Diagnosis("settings", "error", f"{error}.", _SEE_DOCS)
    # Without a key we may not know which GitHub is meant, so we call none.
    if key:
        yield from asyncio.run(check_github(api, given["APP_ID"], key))


def _check_credentials(
    given: Mapping[str, str], saved: Path | None
) -> Generator[Diagnosis, None, str | None]:
    """Return the private key, if GitHub can be asked about it."""
    if not has_credentials(given):
        remedy = (
            "Run `skipwarden serve` to register an App, or set APP_ID, PRIVATE_KEY_PATH and WEBHOOK_SECRET."
        )
        yield Diagnosis("credentials", "error", f"There are none in the environment or in {saved}.", remedy)
        return None
    if missing := settings.missing_credentials(given):
        remedy = "Set all three from the App's settings on GitHub, or none of them to use the saved ones."
        yield Diagnosis("credentials", "error", f"The environment lacks {join_words(missing)}.", remedy)
        if missing != ["WEBHOOK_SECRET"]:
            return None
    key = settings.private_key(given)
    file = saved or (None if "PRIVATE_KEY" in given else Path(given["PRIVATE_KEY_PATH"]).expanduser())
    if file and os.name == "posix" and file.stat().st_mode & 0o007:
        remedy = f"Run `chmod 600 {shlex.quote(str(file))}`."
        yield Diagnosis("credentials", "warning", f"Every user of this machine has access to {file}.", remedy)
    elif not missing:
        yield Diagnosis("credentials", "ok", f"Read from {saved or 'the environment'}.")
    return key
