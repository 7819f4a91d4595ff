from bot.rules.base import Rule

RULE = Rule(id="missing-reason", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
