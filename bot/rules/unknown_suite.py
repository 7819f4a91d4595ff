from bot.rules.base import Rule

RULE = Rule(id="unknown-suite", level="error", summary="", why="", examples=(), check=lambda _facts: ())
