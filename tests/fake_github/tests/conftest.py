import pytest

from tests.fake_github.fixtures import github  # noqa: F401
from tests.fake_github.tests.client import Client

LINES = [f"line {number}\n" for number in range(1, 41)]


@pytest.fixture
def repo(github):  # noqa: F811
    return github.create_repo("acme/widgets", {"tests/a.py": "".join(LINES), "README.md": "Widgets\n"})


@pytest.fixture
def edited():
    """tests/a.py with these lines changed."""
    return lambda *numbers: "".join(
        line.upper() if at in numbers else line for at, line in enumerate(LINES, 1)
    )


@pytest.fixture
def pull(repo, edited):
    """Its hunks cover lines 7-13 and 27-33."""
    return repo.open_pull({"tests/a.py": edited(10, 30)})


@pytest.fixture
def api(repo):
    return Client.of(repo)


@pytest.fixture
def as_app(github):  # noqa: F811
    return Client(github, github.jwt())
