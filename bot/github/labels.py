"""The labels of a pull request or issue."""

from collections.abc import Sequence

from bot.github.client import GitHub


async def missing_labels(github: GitHub, repository: str, number: int, names: Sequence[str]) -> list[str]:
    labels = await github.get_all(f"/repos/{repository}/issues/{number}/labels")
    present = {label["name"].casefold() for label in labels}
    return [name for name in names if name.casefold() not in present]


async def add_labels(github: GitHub, repository: str, number: int, names: Sequence[str]) -> None:
    await github.post(f"/repos/{repository}/issues/{number}/labels", {"labels": list(names)})
