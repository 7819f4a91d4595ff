import json

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.report.json_report import dumps

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.text(), VALUES, max_size=3))
def test_a_report_is_written_as_the_standard_library_would(report):
    assert dumps(report) == json.dumps(report, indent=2)
