"""The ledger for a terminal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from bot.engine.fixes import fixable
from bot.engine.ledger import Filter, Ledger, LedgerRow, is_due
from bot.report.ledger.wording import (
    AFTER_PASSING,
    totals,
    tracker_labels,
    trial_words,
    unknowns,
    verdict_counts,
)
from bot.report.plain import printable
from bot.report.terminal import (
    finding_lines,
    findings_lines,
    heading,
    location,
    not_analysed_lines,
    not_understood_lines,
    sentence,
    site_line,
    tally,
    waived_lines,
)
from bot.text import one_line, plural

# More gates than this would push the debt off the screen.
_GATES_LISTED = 30
_TESTS_LISTED = 5


def ledger_lines(ledger: Ledger, *, all_gates: bool = False) -> Iterator[Text]:
    audit = ledger.audit
    yield Text(f"Skip ledger of {one_line(ledger.origin.name)}", "bold")
    is_whole = ledger.filter == Filter()
    if is_whole or ledger.due or ledger.counts["due"]:
        yield from _due(ledger)
    if mistakes := ledger.mistakes:
        yield heading("Mistakes")
        yield from findings_lines(mistakes)
    if debt := ledger.debt:
        yield heading(f"{'Due and other debt' if ledger.counts['due'] else 'Debt'} ({len(debt):,})")
        yield from (line for entry in debt for line in _entry_lines(entry, ledger))
    # Gates are most of the ledger on any platform, unless the filter asks for them.
    yield from _gates(ledger, all_gates or replace(ledger.filter, platform=None) != Filter())
    yield from _unregistered(ledger)
    # The debt's own lines show which of it is untracked.
    shown = {finding for entry in debt for finding in entry.tracker_requests}
    if notes := [f for f in audit.findings if f.level == "note" and not is_due(f) and f not in shown]:
        yield heading("Notes")
        yield from (line for note in notes for line in finding_lines(note))
    yield from waived_lines(audit.waived)
    yield from not_analysed_lines(audit.survey.found.not_analysed)
    yield from not_understood_lines(audit.survey.found.not_understood)
    yield heading(f"{totals(ledger)}; {tally(audit.findings)}.")
    if verdicts := verdict_counts(ledger):
        yield sentence(f"Trial: {', '.join(f'{verdict} {count:,}' for verdict, count in verdicts.items())}.")
    yield from _gap_totals(ledger)
    yield from map(sentence, unknowns(ledger))
    if ledger.unknown_issues and not ledger.issues:
        yield sentence("Issues are looked up where `GITHUB_TOKEN` is set.")
    if (count := len(fixable(audit.findings))) and is_whole and not ledger.release:
        yield sentence(f"`--fix` applies {plural(count, 'safe suggestion')}; `--diff` is the preview.")


def _due(ledger: Ledger) -> Iterator[Text]:
    when = f" if {one_line(ledger.release)} ships" if ledger.release else ""
    due = ledger.due
    count = f"{len(due):,}"
    passed = [entry for entry in ledger.entries if entry.has_passed]
    if not due:
        count = f"{len(passed):,}"
    elif len(due) != ledger.counts["due"]:  # One finding on a marker makes all its uses due.
        count = f"{plural(len(due), 'finding')}, {plural(ledger.counts['due'], 'skip')}"
    yield heading(f"Due{when} ({count})" if due or passed else f"Nothing is known to be due{when}.")
    for finding in due:
        yield Text()
        yield from finding_lines(finding)
        if finding.level == "note" and finding.advice:
            yield Text.assemble(("    = ", "dim"), sentence(finding.advice))
    if passed:
        yield Text()
        yield sentence(f"{plural(len(passed), 'skip')} passed the trial:", "bold")
        yield from (site_line(entry.site) for entry in passed)
        yield Text.assemble(("    = ", "dim"), sentence(AFTER_PASSING))


def _gates(ledger: Ledger, all_gates: bool) -> Iterator[Text]:
    gates = [entry for entry in ledger.entries if entry.status == "gate"]
    if not gates:
        return
    yield heading(f"Permanent gates ({len(gates):,})")
    if all_gates or len(gates) <= _GATES_LISTED:
        yield from (line for entry in gates for line in _entry_lines(entry, ledger))
    else:
        causes = Counter(entry.classification.cause for entry in gates).most_common()
        yield sentence(f"{', '.join(f'{cause} {count:,}' for cause, count in causes)}. `--all` lists them.")


def _unregistered(ledger: Ledger) -> Iterator[Text]:
    files = Counter(gap.test.path for gap in ledger.gaps if not gap.sites)
    if files:
        platform = one_line(ledger.title_of(ledger.filter.platform or ""))
        yield heading(f"Not registered for {platform} ({plural(len(files), 'file')})")
    for path, count in files.items():
        yield Text.assemble(location(path), (f"  ({plural(count, 'test')})", "dim"))


def _gap_totals(ledger: Ledger) -> Iterator[Text]:
    if (there := ledger.filter.runs_on) and (here := ledger.filter.platform):
        counts = Counter(gap.how for gap in ledger.gaps).most_common()
        total = plural(len(ledger.gaps), "test")
        lead = f"On {ledger.title_of(there)} and not on {ledger.title_of(here)}: {total}"
        ways = ", ".join(f"{count:,} {how}" for how, count in counts)
        yield sentence(f"{lead} ({ways})." if ways else f"{lead}.", "bold")
        yield sentence("A guard that names no platform is taken to act alike on both, and is not listed.")


def _entry_lines(entry: LedgerRow, ledger: Ledger) -> Iterator[Text]:
    facts = [Text(entry.classification.cause, "yellow" if entry.classification.is_debt else "dim")]
    if entry.status == "due":
        facts.insert(0, Text("due", "bold red"))
    if entry.site.scope:
        facts.append(Text(one_line(f"in {entry.site.scope}")))
    if entry.platforms:
        facts.append(Text(one_line(f"on {', '.join(ledger.platform_titles(entry))}")))
    if entry.since:
        facts.append(Text(f"since {entry.since}"))
    facts += [Text(one_line(label), "green") for label in tracker_labels(entry, ledger)]
    for request in entry.tracker_requests[:1]:
        facts.append(Text.assemble("no tracker ", (f"[{request.rule}]", "dim")))
    yield site_line(entry.site)
    yield Text.assemble("    ", Text("; ").join(facts))
    if entry.trial:
        yield Text(f"    trial: {trial_words(entry.trial)}", "green" if entry.has_passed else "")
    if not entry.site.reason and (comment := entry.comment):
        yield Text(f"    # {one_line(comment, 200)}", "dim")
    if ledger.filter.runs_on:
        covers = entry.site.covers
        yield from (Text(f"      {printable(place)}") for place in covers[:_TESTS_LISTED])
        if len(covers) > _TESTS_LISTED:
            yield Text(f"      and {len(covers) - _TESTS_LISTED:,} more; --format json lists them all", "dim")
