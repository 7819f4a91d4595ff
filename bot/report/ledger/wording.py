"""What every format says about the ledger in the same words."""

from collections import Counter

from bot.engine.ledger import Filter, Ledger, LedgerRow
from bot.engine.trial.model import VERDICTS, Tried, Verdict
from bot.report.not_understood import other_languages
from bot.text import join_words, one_line, plural

AFTER_FAILING = "Its test failed a trial, so say in the reason what it waits for now."
AFTER_PASSING = "Remove the skip, by hand or with `skipwarden trial --fix`."


def totals(ledger: Ledger) -> str:
    counts = ledger.counts
    return (
        f"{plural(len(ledger.entries), 'skip')}: {counts['due']:,} due, {counts['debt']:,} other debt, "
        f"{plural(counts['gate'], 'permanent gate')}"
    )


def unknowns(ledger: Ledger) -> list[str]:
    """Say what the ledger cannot know, so that its silence is not read as good news."""
    sentences = [] if ledger.filter == Filter() else [f"Listed: only {_filtered(ledger)}."]
    if count := ledger.unknown_issues:
        sentences.append(f"The state of {plural(count, 'cited issue')} is unknown.")
    if ledger.ages and ledger.ages.why_unknown:
        sentences.append(
            f"{'Some ages' if ledger.ages.since else 'Ages'} are unknown: {ledger.ages.why_unknown}."
        )
    surveyed = ledger.audit.survey
    if ledger.entries and not any(surveyed.versions.at(entry.site.path).project for entry in ledger.entries):
        sentences.append("The project's version is unknown, so no skip was compared with it.")
    if surveyed.other_languages:
        sentences.append(other_languages(surveyed.other_languages))
    return sentences


def _filtered(ledger: Ledger) -> str:
    wanted = ledger.filter
    words = [f"{join_words(list(wanted.classes), 'or')} skips" if wanted.classes else "skips"]
    if wanted.tests:
        words.append(f"over {plural(len(wanted.tests), 'named test')}")
    if wanted.platform:
        words.append(f"that act on {ledger.title_of(wanted.platform)}")
    if wanted.runs_on:
        words.append(f"and spare {ledger.title_of(wanted.runs_on)}")
    return " ".join(words)


def tracker_labels(entry: LedgerRow, ledger: Ledger) -> list[str]:
    states = [ledger.state_of(tracker) for tracker in entry.trackers]
    return [
        tracker.label if state == "unknown" else f"{tracker.label} ({state})"
        for tracker, state in zip(entry.trackers, states, strict=True)
    ]


def verdict_counts(ledger: Ledger) -> dict[Verdict, int]:
    counts = Counter(entry.trial.verdict for entry in ledger.entries if entry.trial)
    return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}


def trial_words(trial: Tried) -> str:
    runs = f" ({plural(trial.runs, 'run')})" if trial.runs else ""
    return f"{trial.verdict}{runs}{f': {one_line(trial.detail, 300)}' if trial.detail else ''}"
