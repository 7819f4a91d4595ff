"""Every command, in the order of the help."""

from handlers.commands import (
    audit,
    help,
    rerun_failed_ci,
    review,
    summary,
    tag_and_rerun_ci,
    tag_run_ci_label,
    trial,
    waive,
    why,
)

COMMANDS = (
    rerun_failed_ci.COMMAND,
    tag_run_ci_label.COMMAND,
    tag_and_rerun_ci.COMMAND,
    review.COMMAND,
    summary.COMMAND,
    why.COMMAND,
    waive.COMMAND,
    audit.COMMAND,
    trial.COMMAND,
    help.COMMAND,
)
