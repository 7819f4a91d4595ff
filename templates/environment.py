"""Load and render the templates in this folder. Jinja is imported on first use, since it is slow to load."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render(name: str, /, **context: object) -> str:
    """Render a template. `*.html.j2` is escaped as HTML; Markdown must be given values that are safe."""
    return environment().get_template(name).render(context)


@cache
def environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(("html", "html.j2", "svg", "svg.j2")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
