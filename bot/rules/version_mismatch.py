from bot.rules.base import Rule

RULE = Rule(id="version-mismatch", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
