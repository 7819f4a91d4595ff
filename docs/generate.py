"""Write the pages that come from the code. `make docs` runs this."""

from pathlib import Path

from bot.report.rule_pages import rules_page

if __name__ == "__main__":
    Path(__file__).with_name("rules.md").write_text(rules_page(), encoding="utf-8", newline="\n")
