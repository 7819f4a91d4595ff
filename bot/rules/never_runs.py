from bot.rules.base import Rule

RULE = Rule(id="never-runs", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
