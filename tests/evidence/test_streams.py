import gzip
import pickle
import tracemalloc
import zipfile
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.evidence import read, tally
from bot.evidence.logs import junit, unpack
from bot.evidence.logs import reader as log
from bot.evidence.model import Evidence, Origin, Source
from bot.evidence.proof import prove
from bot.evidence.read import read_stream, read_text
from tests.support import nodes

JOB = Source("unit", Origin.CI)
REPORT = b'<testsuite><testcase classname="tests.test_a" name="test_b"><skipped/></testcase></testsuite>'


class Unseekable(BytesIO):
    """Makes zipfile put each member's size after its data, as GitHub's uploader does."""

    def seek(self, *_):
        raise OSError


def zipped(files, method=zipfile.ZIP_DEFLATED, buffer=BytesIO, zip64=False):
    out = buffer()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in files.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    return out.getvalue()


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize("buffer", [BytesIO, Unseekable])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
def test_an_archive_is_read_however_it_was_packed(method, buffer, zip64):
    files = {
        "empty/": b"",
        "shot.png": b"PK\x07\x08" + bytes(range(256)) * 2000,
        "coverage.xml": b"<?xml version='1.0'?><coverage/>",
        "core": bytes(5000),
        "out/JUNIT.XML": REPORT,
        "run.log": b"noise\n" * 100_000 + b"3 passed in 0.1s\n",
    }
    data = zipped(files, method, buffer, zip64)
    reading = read_stream(BytesIO(data), JOB)
    assert reading.source.state == "read"
    assert [(run.runner, run.passed, run.skipped) for run in reading.runs] == [
        ("junit", 0, 1),
        ("pytest", 3, 0),
    ]


def test_gzip_is_read():
    assert read_stream(BytesIO(gzip.compress(REPORT)), JOB).runs[0].skipped == 1


def test_a_damaged_report_does_not_cost_the_others():
    reading = read_stream(BytesIO(zipped({"a.xml": REPORT[:40], "b.xml": REPORT})), JOB)
    assert len(reading.runs) == 1
    assert reading.source.why.startswith("a.xml: the XML is damaged")


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (zipped({"a.log": b"x" * 2**21}), "larger than the limit of 1 MiB"),
        (zipped({"a.png": bytes(2**21)}), "larger than the limit of 1 MiB"),
        (gzip.compress(b"x" * 2**21), "larger than the limit of 1 MiB"),
        (b"x" * 2**21, "larger than the limit of 1 MiB"),
        (zipped({"a.xml": REPORT})[:60], "cut short"),
        (zipped({"a.xml": REPORT}, zipfile.ZIP_BZIP2), "compression method"),
        (zipped({f"{n}.txt": b"" for n in range(11)}), "over 10 files"),
        (b'<!DOCTYPE testsuite [<!ENTITY a "aa">]><testsuite>&a;</testsuite>', "entities"),
        (b'<!DOCTYPE testsuite [<!ENTITY a SYSTEM "other.xml">]><testsuite>&a;</testsuite>', "entities"),
        (b"<testsuite>" + b"<a>" * 200, "nested over 100"),
        (b"<testsuite>" + b"".join(b"<a%d/>" % n for n in range(30_000)), "too many kinds"),
        (b'<testsuite name="' + b"x" * 900_000, "tag or comment"),
        (b".\n" * 2000, "over 1,000 lines"),
        (REPORT[:-5], "damaged or cut short"),
        (b"\x89PNG" + bytes(range(256)) * 4, "neither text nor"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_unknown_and_says_why(monkeypatch, data, why):
    monkeypatch.setattr(read, "LOG_BYTES", 2**20)
    monkeypatch.setattr(unpack, "MAX_MEMBERS", 10)
    monkeypatch.setattr(log, "MAX_LINES", 1000)
    monkeypatch.setattr(junit, "MAX_TOKEN", 300_000)
    reading = read_stream(BytesIO(data), JOB)
    assert (reading.source.state, reading.runs) == ("unknown", ())
    assert why in reading.source.why


def test_a_report_may_hold_colour_codes_and_a_wrong_declaration():
    report = '\n<?xml version="1.0" encoding="utf-16"?><testsuite><testcase name="é">'
    report += '<failure message="&#27;[31m">\x1b[0m</failure></testcase></testsuite>'
    (run,) = read_stream(BytesIO(report.encode()), JOB).runs
    assert (run.failed, run.tests[0].name) == (1, "é")


def test_outcomes_are_bounded_and_a_cut_is_never_taken_for_absence(monkeypatch):
    monkeypatch.setattr(tally, "MAX_RESULTS", 5)
    lines = [b"tests/test_a.py::test_%d PASSED\n" % n for n in range(9)]
    lines += [b"tests/test_b.py::test_b SKIPPED\ntests/test_c.py::test_c FAILED\n1 failed, 9 passed in 1s\n"]
    tests = nodes("tests/test_b.py::test_b", "tests/test_c.py::test_c")
    cut, kept = (
        read_stream(BytesIO(b"".join(lines)), JOB),
        read_stream(BytesIO(b"".join(lines)), JOB, keep=tests),
    )
    assert (cut.cut, kept.cut, cut.runs[0].passed) == (True, False, 9)
    assert [proof.outcome for proof in prove(tests, Evidence((cut,)))] == ["unknown", "failed"]
    assert [proof.outcome for proof in prove(tests, Evidence((kept,)))] == ["skipped", "failed"]


@pytest.mark.parametrize(
    "line", [b"compiling a file with a rather long name, and some flags\n", b"no line end "]
)
def test_memory_does_not_grow_with_the_log(line):
    chunk = line * (2**16 // len(line))
    file = BytesIO(chunk * 256 + b"\n1 passed in 1s")
    tracemalloc.start()
    reading = read_stream(file, JOB)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reading.runs[0].passed == 1
    assert peak < 4 * 2**20


FRAGMENTS = [
    *("a.py::t", "[", "]", " ", "\n", "PASSED", "FAILED ", " :: ", "1", "9" * 5000, " passed", " in 1s", "="),
    *("[  PASSED  ] ", " tests", "Ran ", "OK", " (", ")", " ... ", "Testing Time:", "Passed: ", "|", "```"),
    *(
        "<testsuite>",
        "<testcase name='t'>",
        "<!--",
        "\x1b[",
        "\r",
        "²",
        "&#0;",
        "1/2 Test #1: ",
        "Before:",
        "@",
    ),
]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gives_a_reading_that_can_be_stored_and_judged(text):
    for reading in (
        read_stream(BytesIO(text.encode()), JOB),
        read_text(text, Source("body", Origin.DESCRIPTION)),
    ):
        assert pickle.loads(pickle.dumps(reading)) == reading
        assert all(count >= 0 for run in reading.runs for count in run.counts.values())
        assert len(prove(nodes("a.py::t"), Evidence((reading,)))) == 1
