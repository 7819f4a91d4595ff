from bot.rules.base import Rule

RULE = Rule(id="failing-results", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
