"""Read which platform a skip's reason holds responsible."""

import re

from bot.reasons.failure_words import TROUBLE
from bot.vocabulary import Vocabulary
from bot.vocabulary.platforms import platforms_by_word

_BLAMES = (
    rf"\b(?:{TROUBLE})[^.;]{{0,50}}?\b(?:on|under|in|for|with) (?:the |some )?PLATFORM\b"
    r"(?! (?:time|memory|usage|tensors?|arrays?|offload|graphs?|of)\b)",
    r"\bPLATFORM (?:bug|compiler|backend|crash|lowering|driver|regression|does ?n[o']t|has no|lacks|fails)",
    r"^\W*(?:TODO\S* )?PLATFORM ?[\]:]",
    rf"\bon PLATFORM\b[^.;]{{0,30}}?\b(?:{TROUBLE})",
)
# The reason speaks of other platforms too, or of what the test needs.
_NOT_ALONE = (
    r"\b(?:except|without|unless|other|others|all|any|every|everywhere|elsewhere|also|too$|even|non|both|e\.g)\b",
    r"\b(?:requires?|needs?|only(?: works| runs| supported)?(?: on| for)?) (?:an? )?PLATFORM\b",
    r"\bPLATFORM[- ]only\b",
    r"(?<!not )(?<!n't )\b(?:pass|passes|works|fine) (?:on|with|in) PLATFORM\b",
    r"\bPLATFORM(?: and | or |/|, and )(?-i:[A-Z])|(?-i:[A-Z])\w+(?: and | or |/)PLATFORM\b",
)


def culprits_in(reason: str, vocabulary: Vocabulary) -> set[str]:
    """Return the one platform, or the one kind such as GPUs, that a reason blames."""
    reason = reason[:400]
    words = set(re.findall(r"[a-z]+(?:32)?", reason.lower()))
    named = {word: found for word, found in platforms_by_word(vocabulary).items() if word in words}
    # "AMD GPU" is one platform; "CPU and GPU" are several.
    blamed = set.intersection(*named.values()) if named else set()

    def says(patterns: tuple[str, ...]) -> bool:
        spellings = f"(?:{'|'.join(named)})"
        return any(re.search(p.replace("PLATFORM", spellings), reason, re.IGNORECASE) for p in patterns)

    return blamed if blamed and says(_BLAMES) and not says(_NOT_ALONE) else set()
