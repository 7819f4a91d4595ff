from bot.model import FlawKind
from bot.rules.base import Example, Rule


def _disabled(seconds: int, reason: str) -> dict[str, str]:
    call = f'register_cuda_ci(est_time={seconds}, suite="unit-1-gpu", disabled="{reason}")'
    return {"test/registered/test_rope.py": f"+{call}"}


RULE = Rule(
    id="disabled-but-timed",
    level="warning",
    summary="A registration that has a time estimate is disabled for want of one.",
    why="The call looks complete and CI stays green, but the test never runs.",
    details="""\
It is a warning only when `est_time` is above 0 and the whole reason says that the estimate is missing.
The suggestion deletes that one argument, unless the file would then need a `__main__` block that it lacks.

With any other reason it is a note on the backend, the suite and the seconds lost. `disabled` applies to one
call, so the note also says where the file still runs. `est_time=0` marks a helper, and gets neither.""",
    examples=(
        Example("The estimate was filled in, and the flag left behind", _disabled(13, "unknown est_time")),
        Example("A helper module", _disabled(0, "helper, holds no tests"), fires=False),
    ),
    reports=FlawKind.COSTS_TEST_TIME,
    topic="registrations",
    # Without a suggestion it only counts the seconds that a disabled registration loses.
    is_due=lambda finding: finding.suggestion is not None,
)
