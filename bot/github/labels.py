"""The labels of a pull request or issue."""

from bot.github.client import GitHub


async def has_label(github: GitHub, repository: str, number: int, name: str) -> bool:
    labels = await github.get_all(f"/repos/{repository}/issues/{number}/labels")
    return any(label["name"].casefold() == name.casefold() for label in labels)


async def add_label(github: GitHub, repository: str, number: int, name: str) -> None:
    await github.post(f"/repos/{repository}/issues/{number}/labels", {"labels": [name]})
