"""What the App asks of GitHub, from `app.yml`."""

from pathlib import Path
from typing import Any

import yaml

import templates
from bot.text import decode


def read_manifest() -> dict[str, Any]:
    packaged = Path(templates.__file__).with_name("app.yml")
    # Only a wheel has the copy. An editable install reads the checkout's own.
    path = packaged if packaged.exists() else packaged.parents[1] / packaged.name
    return dict(yaml.safe_load(decode(path.read_bytes())))
