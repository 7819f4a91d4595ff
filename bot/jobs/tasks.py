"""Pure work for the worker process. It imports nothing of the server's, which keeps the worker small."""

from collections.abc import Sequence

from bot.evidence.model import Reading, Source
from bot.evidence.read import read_text


def read_texts(texts: Sequence[tuple[str, Source]], template: str) -> list[Reading]:
    return [read_text(text, source, template) for text, source in texts]
