from bot.rules.base import Rule

RULE = Rule(id="inverted-guard", level="warning", summary="", why="", examples=(), check=lambda _facts: ())
