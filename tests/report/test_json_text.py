import json

from bot.report.json_report import dumps


def test_a_report_is_ascii_and_loses_no_character():
    report = {"reason": "naïve ✅ 😀 \x7f"}
    assert dumps(report).isascii()
    assert json.loads(dumps(report)) == report


def test_a_byte_of_a_name_that_is_not_utf_8_is_spelled_out():
    assert json.loads(dumps({"path": b"caf\xe9.py".decode(errors="surrogateescape")})) == {
        "path": "caf\\xe9.py"
    }
