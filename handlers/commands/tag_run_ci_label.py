import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.config.model import CONFIG_PATH
from bot.github.errors import TRANSIENT, GitHubError
from bot.github.labels import add_labels, missing_labels
from bot.spelling import did_you_mean
from bot.text import quote, some
from handlers.commands.base import Answer, Command, Invocation
from handlers.commands.replies import Receipt

_READ_BACK_ATTEMPTS = 4
_LISTED = 10


class Labelling(NamedTuple):
    """What the words after a label command ask for."""

    labels: list[str]
    complaint: str
    """About the words that name no label."""

    def answered(self, answer: Answer) -> Answer:
        """The known labels are added all the same, since people add a word to their line to repeat it."""
        if not self.complaint:
            return answer
        return replace(answer, verdict="refused", text=f"{answer.text}\n\n{self.complaint}")


def read_words(call: Invocation) -> Labelling:
    settings = call.config.commands
    known = {_fold(word): labels for word, labels in settings.further_labels.items()}
    words = dict.fromkeys(filter(None, map(_fold, re.split("[ ,]", call.arguments))))
    labels = [settings.label, *(label for word in words for label in known.get(word, ()))]
    unknown = [word for word in words if word not in known]
    return Labelling(
        list({label.casefold(): label for label in labels}.values()), _complaint(unknown, list(known))
    )


def _fold(word: str) -> str:
    return word.strip("`'\"()[].;:!?").lower().replace("_", "-")


def _complaint(unknown: Sequence[str], known: Sequence[str]) -> str:
    if not unknown:
        return ""
    if known:
        choices = some([quote(word) for word in known], _LISTED)
        hint = did_you_mean(unknown[0], known) or f"; this repository has labels for {choices}."
    else:
        hint = f"; `commands.further_labels` in `{CONFIG_PATH}` can name some."
    return f"No label is known for {some([quote(word, 60) for word in unknown], _LISTED)}{hint}"


async def add_ci_labels(call: Invocation, labels: Sequence[str]) -> Answer:
    """Add them, and wait until they can be read back: a workflow that is started sooner would miss them."""
    context = call.context
    target = context.github, context.repository, call.number
    if not (new := await missing_labels(*target, labels)):
        return Answer("nothing", f"The {_named(labels)} {_be(labels)} on this pull request.")
    refusal = ""
    try:
        # In one call, so that a workflow which one of them starts sees the others.
        await add_labels(*target, new)
    except TRANSIENT:
        raise
    except GitHubError as error:
        refusal = f"GitHub refused to add the {_named(new)}: {quote(error.message)}."
    for attempt in range(1 if refusal else _READ_BACK_ATTEMPTS):
        await asyncio.sleep(attempt * context.settings.write_interval)
        if not (unseen := await missing_labels(*target, new)):
            return Answer("done", f"Added the {_named(new)}.")
    return Answer(
        "refused",
        refusal or f"GitHub accepted the request, but does not show the {_named(unseen)}. Try again.",
    )


def _named(labels: Sequence[str]) -> str:
    return f"{'label' if len(labels) == 1 else 'labels'} {some([quote(label) for label in labels], _LISTED)}"


def _be(labels: Sequence[str]) -> str:
    return "is" if len(labels) == 1 else "are"


async def _tag(call: Invocation) -> Answer:
    if refusal := await call.access.refuse_label():
        return Answer("refused", refusal)
    context, labelling = call.context, read_words(call)
    if call.reply.receipt is None and (
        new := await missing_labels(context.github, context.repository, call.number, labelling.labels)
    ):
        # The receipt tells a later attempt that the labels are our doing.
        await call.reply.write(f"Adding the {_named(new)}.", Receipt(is_final=False))
    answer = await add_ci_labels(call, labelling.labels)
    if answer.verdict == "nothing" and call.reply.receipt:
        answer = Answer("done", f"Added the {_named(labelling.labels)}.")
    return labelling.answered(answer)


COMMAND = Command(
    name="/tag-run-ci-label",
    arguments="[WORD …]",
    summary="Adds the label that lets CI run, and those that the configuration names for each word",
    who="`can_tag_run_ci_label`; with no permissions file, write access",
    run=_tag,
    is_ci=True,
)
