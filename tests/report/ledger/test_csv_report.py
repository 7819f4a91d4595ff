import codecs
import csv

import pytest

from bot.report.ledger.csv_report import ledger_csv
from tests.ledgers import ledger_of, skipped


def rows(data):
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("reason", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t @SUM(A1)", "'@SUM(A1)"),
        ("-x is broken", "'-x is broken"),
        ("slow;=1+1", "slow;'=1+1"),
        ("1.10", "'1.10"),
        ('a, "b"\r\nc', 'a, "b" c'),
    ],
)
def test_a_reason_stays_text(reason, cell):
    [row] = rows(ledger_csv(ledger_of({"+a/test_a.py": skipped(reason)})))
    assert (row["reason"], row["path"], row["line"]) == (cell, "'+a/test_a.py", "3")


def test_only_text_beyond_ascii_gets_a_byte_order_mark():
    plain, accented = (ledger_csv(ledger_of({"test_a.py": skipped(reason)})) for reason in ("see #4", "é"))
    assert plain.startswith(b"path,")
    assert rows(plain)[0]["trackers"] == "https://github.com/acme/widgets/issues/4"
    assert accented.startswith(codecs.BOM_UTF8)
