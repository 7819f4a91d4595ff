"""The server's settings, from its environment. The names are Probot's, where Probot has one."""

import math
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from bot.errors import InputError
from bot.queue.context import JobSettings
from bot.text import decode, join_words
from handlers.addresses import api_url

DEFAULT_DATABASE_URL = "sqlite:///skipwarden.sqlite"
_LOG_LEVELS = ("debug", "info", "warning", "error")

Environment = Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)
    host: str
    port: int
    api_url: str
    database_url: str = field(repr=False)
    log_level: str
    jobs: JobSettings


def read_settings(environment: Environment) -> Settings:
    given = given_in(environment)
    if missing := missing_credentials(given):
        raise InputError(f"cannot start without {join_words(missing)}")
    return Settings(
        app_id=given["APP_ID"],
        private_key=private_key(given),
        webhook_secret=given["WEBHOOK_SECRET"],
        host=given.get("HOST", "127.0.0.1"),
        port=port(given),
        api_url=api_url(given),
        database_url=database_url(given),
        log_level=log_level(given),
        jobs=_jobs(given),
    )


def given_in(environment: Environment) -> dict[str, str]:
    """A variable that a Compose file passes on without a value is as good as unset."""
    return {name: value.strip() for name, value in environment.items() if value.strip()}


def check_options(given: Environment) -> None:
    """Raise for a mistake in any setting but the credentials and the two addresses."""
    for read in (port, log_level, _jobs):
        read(given)


def port(given: Environment) -> int:
    return _whole(given, "PORT", 3000, least=0, most=65535)


def _jobs(given: Environment) -> JobSettings:
    usual = JobSettings()
    return JobSettings(
        write_interval=_seconds(given, "SKIPWARDEN_WRITE_INTERVAL", usual.write_interval),
        retry_delay=_seconds(given, "SKIPWARDEN_RETRY_DELAY", usual.retry_delay),
        attempts=_whole(given, "SKIPWARDEN_ATTEMPTS", usual.attempts, most=20),
        timeout=_seconds(given, "SKIPWARDEN_JOB_TIMEOUT", usual.timeout, least=1),
        rate_limit_wait=_seconds(given, "SKIPWARDEN_RATE_LIMIT_WAIT", usual.rate_limit_wait, least=1),
        concurrency=_whole(given, "SKIPWARDEN_CONCURRENCY", usual.concurrency),
        parse_deadline=_seconds(given, "SKIPWARDEN_PARSE_DEADLINE", usual.parse_deadline, least=0.1),
        worker_memory_mib=_whole(given, "SKIPWARDEN_WORKER_MIB", usual.worker_memory_mib, least=128),
        lease=_seconds(given, "SKIPWARDEN_LEASE", usual.lease, least=0.1),
        drain=_seconds(given, "SKIPWARDEN_DRAIN", usual.drain),
        upkeep_interval=_seconds(given, "SKIPWARDEN_UPKEEP_INTERVAL", usual.upkeep_interval),
    )


def missing_credentials(given: Environment) -> list[str]:
    choices = (("APP_ID",), ("PRIVATE_KEY", "PRIVATE_KEY_PATH"), ("WEBHOOK_SECRET",))
    return [
        first + "".join(f" (or {other})" for other in others)
        for first, *others in choices
        if not any(given.get(name) for name in (first, *others))
    ]


def private_key(given: Environment) -> str:
    name = "PRIVATE_KEY" if "PRIVATE_KEY" in given else "PRIVATE_KEY_PATH"
    text = given[name]
    if name == "PRIVATE_KEY_PATH":
        if "PRIVATE KEY" in text:
            raise InputError("PRIVATE_KEY_PATH holds a key and not a path: use PRIVATE_KEY")
        try:
            text = decode(Path(text).expanduser().read_bytes())
        except OSError as error:
            raise InputError(f"PRIVATE_KEY_PATH: cannot read the file: {error.strerror}") from None
        except RuntimeError:
            raise InputError("PRIVATE_KEY_PATH: its ~ names no home folder") from None
    # Hosts that allow no line break in a variable get the key in base64, or with `\n` written out.
    text = text.strip("\"'")
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        text = text.replace("\\n", "\n") if "-----" in text else b64decode(text).decode()
        if isinstance(load_pem_private_key(text.encode(), password=None), RSAPrivateKey):
            return text
    raise InputError(f"{name} does not give an RSA private key: use the .pem file from the App's settings")


def database_url(given: Environment) -> str:
    url = given.get("DATABASE_URL", DEFAULT_DATABASE_URL)
    scheme, _, rest = url.partition("://")
    if scheme in ("postgres", "postgresql") and rest:
        return f"postgresql://{rest}"
    if scheme == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return url
    raise InputError("DATABASE_URL must look like sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def log_level(given: Environment) -> str:
    level = given.get("LOG_LEVEL", "info").lower()
    level = {"trace": "debug", "warn": "warning", "fatal": "error"}.get(level, level)
    if level not in _LOG_LEVELS:
        raise InputError(f"LOG_LEVEL must be {join_words(_LOG_LEVELS, 'or')}, not {level}")
    return level.upper()


def _seconds(given: Environment, name: str, default: float, least: float = 0) -> float:
    with suppress(ValueError):
        if least <= (value := float(given.get(name, default))) < math.inf:
            return value
    raise InputError(f"{name} must be a number of seconds, at least {least:g}, not {given[name]}")


def _whole(given: Environment, name: str, default: int, least: int = 1, most: int = 1_000_000) -> int:
    with suppress(ValueError):
        if least <= (value := int(given.get(name, default))) <= most:
            return value
    raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {given[name]}")
