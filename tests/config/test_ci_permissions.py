import pytest

from bot.config.ci_permissions import Grant, parse_ci_permissions

FILE = """{
  "Ada": {"can_rerun_failed_ci": true, "cooldown_interval_minutes": 30, "can_rerun_stage": true},
  "bob": {"can_tag_run_ci_label": true, "can_rerun_failed_ci": false, "reason": "café"}
}"""


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("utf-16-be"),
        FILE.encode("cp1252"),
        FILE.replace("can_", "CAN_").replace("bob", "@BOB").encode(),
        FILE.replace("true", '"True"').replace("false", '"false"').replace("30", '"30"').encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(data):
    permissions = parse_ci_permissions(data)
    assert permissions.grant("ada") == Grant(frozenset({"can_rerun_failed_ci"}), 30)
    assert permissions.grant("Bob") == Grant(frozenset({"can_tag_run_ci_label"}))
    assert permissions.grant("eve") == Grant()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('{\n"ada": }', "line 2 is not valid JSON"),
        ('["ada"]', "an object whose keys are logins"),
        ("[" * 100_000, "too deeply nested"),
        ('{"ada": true}', "the entry of `ada` must be an object"),
        ('{"ada": {"can_rerun_failed_ci": "no"}}', "must be true or false"),
        ('{"ada": {"can_rerun_failed_ci": true, "cooldown_interval_minutes": -1}}', "0 or more"),
        ('{"ada": {"cooldown_interval_minutes": NaN}}', "0 or more"),
        ('{"ada": {}, "Ada": {"can_rerun_failed_ci": true}}', "listed twice"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_grants_nothing_and_names_its_cause(text, cause):
    grant = parse_ci_permissions(text.encode()).grant("ada")
    assert not grant.rights
    assert cause in grant.problem


def test_a_broken_entry_costs_only_its_own_user():
    assert parse_ci_permissions(b'{"ada": 1, "bob": {"can_rerun_failed_ci": true}}').grant("bob").rights
