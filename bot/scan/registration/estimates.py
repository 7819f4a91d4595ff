"""Recognise a reason that says only that the time estimate is missing."""

import re

from bot.text import quote
from bot.vocabulary import Vocabulary

ADVICE = "Remove the `disabled` argument, so that the test runs."

# No reason that says only this is longer.
_LONGEST_REASON = 200


def only_wants_an_estimate(reason: str, vocabulary: Vocabulary) -> bool:
    if len(reason) > _LONGEST_REASON:
        return False
    text = " ".join(reason.lower().replace("n't", " not").split())
    subject, missing, filler = (re.compile(rf"\b(?:{words})\b") for words in vocabulary.estimate_words)
    rest = filler.sub("", missing.sub("", subject.sub("", text)))
    return bool(subject.search(text) and missing.search(text)) and not re.search(r"\w", rest)


def message_for(reason: str, seconds: float) -> str:
    return (
        f"This registration is disabled until it has a time estimate ({quote(reason)}), "
        f"but it has one: `est_time={seconds}`."
    )
