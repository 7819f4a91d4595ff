from bot.rules.base import Rule

RULE = Rule(id="stale-version", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
