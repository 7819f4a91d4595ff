"""Files from npm packages, fetched once into .cache/ and never committed."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache" / "npm"


def npm_file(package: str, version: str, path: str) -> Path:
    """Where one file of a published package is on disk. `npm pack` only downloads: nothing is run."""
    target = CACHE / f"{package.replace('/', '+')}@{version}" / path
    if target.exists():
        return target
    if not (npm := shutil.which("npm")):
        raise RuntimeError(f"npm is needed to download {package}@{version}: install Node.js")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        command = [npm, "pack", "--ignore-scripts", f"{package}@{version}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"npm could not download {package}@{version}:\n{done.stderr.strip()}")
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            member = next((each for each in archive if each.name == f"package/{path}"), None)
            if not member or not (content := archive.extractfile(member)):
                raise RuntimeError(f"{package}@{version} has no file {path}")
            # Renamed into place, so that an interrupted or parallel run never sees half a file.
            unpacked = Path(scratch) / "unpacked"
            unpacked.write_bytes(content.read())
        unpacked.replace(target)
    return target
