"""Import into a conftest.py: `from tests.fake_github.fixtures import github  # noqa: F401`."""

from collections.abc import Iterator

import pytest

from tests.fake_github.hub import FakeGitHub


@pytest.fixture
def github() -> Iterator[FakeGitHub]:
    with FakeGitHub() as fake:
        yield fake
