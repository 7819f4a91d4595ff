from dataclasses import replace

from bot.model import Finding, NotAnalysed, Site, Suggestion
from bot.report.annotations import workflow_commands
from bot.report.sarif import sarif_log, what_is_cut
from bot.report.terminal import findings_lines

SITE = Site(path="a,b: 100%\n.py", line=9, end_line=10, kind="skipTest", source="\tskip(\n\t\x1b[0m)")
FINDING = Finding(
    rule="stale-version",
    message="Says `{v} [x](y) %0A`.",
    advice="Update it.",
    path=SITE.path,
    line=9,
    end_line=10,
    subject=SITE,
    suggestion=Suggestion(9, 10, "\tskip()"),
    fingerprint="f1",
)
WHOLE = Finding(rule="missing-test-results", level="error", message="No results.", fingerprint="f2")


def test_workflow_commands_are_escaped_and_the_gravest_come_first():
    assert list(workflow_commands([FINDING, WHOLE], [NotAnalysed("b.py", "too large")])) == [
        "::error title=Skipwarden%3A missing-test-results::No results.",
        "::warning title=Skipwarden%3A stale-version,file=a%2Cb%3A 100%25%0A.py,line=9,endLine=10"
        "::Says `{v} [x](y) %250A`.%0AUpdate it.",
        "::notice title=Skipwarden%3A not analysed,file=b.py::too large",
    ]


def test_sarif_results_are_placed_named_and_inert():
    (run,) = sarif_log([FINDING, WHOLE], version="1", anchor=SITE)["runs"]
    first, whole = run["results"]
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == "stale-version"
    assert first["message"]["text"] == "Says `{{v}} [x] (y) %0A`. Update it."
    place = first["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "a%2Cb%3A%20100%25%0A.py"
    assert whole["locations"][0]["physicalLocation"]["region"]["startLine"] == 9
    assert first["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 9, "startColumn": 1, "endLine": 11, "endColumn": 1},
            "insertedContent": {"text": "\tskip()\n"},
        }
    ]


def test_the_terminal_shows_source_and_suggestion_but_a_note_in_one_line():
    note = replace(FINDING, level="note", path="a.py")
    assert [line.plain for line in findings_lines([note, FINDING])] == [
        "",
        "a,b: 100%\ufffd.py:9: warning[stale-version]: Says `{v} [x](y) %0A`.",
        "   9 |     skip(",
        "  10 |     \ufffd[0m)",
        "     = Update it.",
        "     = Suggestion: replace lines 9 to 10 with",
        "     +     skip()",
        "",
        "a.py:9: note[stale-version]: Says `{v} [x](y) %0A`.",
    ]


def test_code_scanning_gets_our_fingerprint_and_the_gravest_findings():
    notes = [replace(FINDING, level="note", fingerprint=f"n{n}") for n in range(5001)]
    (run,) = sarif_log([*notes, FINDING, WHOLE], version="1", anchor=SITE)["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning", *["note"] * 4998]
    assert run["results"][1]["partialFingerprints"] == {
        "skipwarden/v1": "f1",
        "primaryLocationLineHash": "f1",
    }
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert "leaves out 3 notes" in notice["message"]["text"]
    assert what_is_cut(notes[:5000]) is None
