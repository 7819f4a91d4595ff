"""The server's log: a JSON object a line, which names the delivery and holds no secret."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

_HIDDEN = "[hidden]"
# A shorter value would match ordinary words, and its place in them would give it away.
_SHORTEST_SECRET = 6
_SECRET_SHAPES = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    r"\b(?:gh[opsur]|github_pat)_[\w.-]{16,}",
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    r"(?<=Bearer )[\w.-]+",
    r"(?<=://)[^\s/]+(?=@)",
    r"(?i:(?<=[?&]sig=)|(?<=signature=)|(?<=token=)|(?<=password=))[^\s&'\"]+",
)

_fields: ContextVar[Mapping[str, object]] = ContextVar("log_fields", default=MappingProxyType({}))


@contextmanager
def log_fields(**fields: object) -> Iterator[None]:
    """Add these to every line that this task logs within the block."""
    token = _fields.set({**_fields.get(), **{key: value for key, value in fields.items() if value}})
    try:
        yield
    finally:
        _fields.reset(token)


class LogFormatter(logging.Formatter):
    """We log no secret on purpose. Hiding them here covers what libraries and tracebacks say."""

    def __init__(self, secrets: Iterable[str], *, as_json: bool = True) -> None:
        super().__init__()
        known = sorted({each for each in secrets if len(each) >= _SHORTEST_SECRET}, key=len, reverse=True)
        self._secrets = re.compile("|".join([*_SECRET_SHAPES, *map(re.escape, known)]))
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = self._secrets.sub(_HIDDEN, record.getMessage())
        trace = self._secrets.sub(_HIDDEN, self.formatException(record.exc_info)) if record.exc_info else ""
        if not self._as_json:
            text = f"{time} {record.levelname} {message}\n{trace}".rstrip()
            # A path or a reason in a message must not drive the terminal.
            return "".join(each if each.isprintable() or each == "\n" else repr(each)[1:-1] for each in text)
        line = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return json.dumps({**line, **_fields.get(), **({"exception": trace} if trace else {})}, default=str)


def configure_logging(level: str, secrets: Iterable[str]) -> None:
    """Log to standard error: JSON, or plain lines for a person at a terminal."""
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormatter(secrets, as_json=not sys.stderr.isatty()))
    # Libraries stay at warnings: below that, some log the values that they handle.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("bot", "handlers"):
        logging.getLogger(package).setLevel(level)
    # DBOS prints for itself, unless it finds a handler.
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [handler], False
