from bot.rules.base import Rule

RULE = Rule(id="broken-directive", level="error", summary="", why="", examples=(), check=lambda _facts: ())
