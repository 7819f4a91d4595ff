import asyncio
from dataclasses import replace

from handlers.commands.base import Answer, Command, Invocation
from handlers.commands.rerun_failed_ci import rerun
from handlers.commands.tag_run_ci_label import add_ci_labels, read_words

# A label from an App can start workflows. They need a moment to be listed, in place of the runs
# that we would otherwise start a second time. Counted in write intervals: five seconds by default.
_SETTLE_INTERVALS = 5


async def _tag_and_rerun(call: Invocation) -> Answer:
    labelling = read_words(call)
    return labelling.answered(await _label_then_rerun(call, labelling.labels))


async def _label_then_rerun(call: Invocation, labels: list[str]) -> Answer:
    if call.reply.receipt:
        return await rerun(call)
    if refusal := await call.access.refuse_label():
        answer = await rerun(call, lead=refusal)
        return answer if answer.verdict == "done" else replace(answer, verdict="refused")
    labelled = await add_ci_labels(call, labels)
    if labelled.verdict == "refused":
        return replace(labelled, text=f"{labelled.text} Nothing was rerun.")
    # Even where the label was there already: an interrupted attempt may have just added it.
    await asyncio.sleep(_SETTLE_INTERVALS * call.context.settings.write_interval)
    answer = await rerun(call, lead=labelled.text)
    return replace(answer, verdict="done") if labelled.verdict == "done" else answer


COMMAND = Command(
    name="/tag-and-rerun-ci",
    arguments="[WORD …]",
    summary="Adds the labels, then reruns",
    who="Each of the two needs its own permission, and happens without the other",
    run=_tag_and_rerun,
    is_ci=True,
)
