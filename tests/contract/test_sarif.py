"""Our SARIF against the 2.1.0 schema, as Microsoft's SARIF tools publish it."""

import json

import pytest
from jsonschema import FormatChecker
from jsonschema.validators import validator_for

from tests.contract.download import npm_file
from tests.support import GitRepo, run_cli

pytestmark = pytest.mark.contract

FILES = {
    "tests/test_ü b.py": """
        import pytest

        @pytest.mark.skip
        def test_a():
            assert 1

        @pytest.mark.skip(reason="no export in meshlib 1.2.0")
        def test_b():
            assert 2
    """,
    "tests/test_broken.py": "import pytest\n@pytest.mark.skip(\ndef test_(:\n",
}


@pytest.mark.parametrize("command", [("review", "--body", "-"), ("audit",)], ids=["review", "audit"])
def test_the_log_is_valid(tmp_path, command):
    file = npm_file("@microsoft/jest-sarif", "1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json")
    schema = json.loads(file.read_bytes())
    repo = GitRepo(tmp_path)
    repo.commit({"pyproject.toml": '[project]\nname = "meshlib"\nversion = "1.4.0"\n'})
    repo.write(FILES)

    log = json.loads(run_cli(*command, "--format", "sarif", cwd=tmp_path, stdin="").stdout)

    validator_for(schema)(schema, format_checker=FormatChecker()).validate(log)
    (run,) = log["runs"]
    assert all(result["locations"] for result in run["results"])
    assert any("fixes" in result for result in run["results"])
    assert run["invocations"][0]["toolExecutionNotifications"]
