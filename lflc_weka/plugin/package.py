"""The plugin as a Weka package, with the path of this Python written into its jar."""

import io
import os
import sys
import zipfile
from pathlib import Path

from lflc_weka.bridge.hosts import PLUGIN_JAR, meka_classpath
from lflc_weka.data.output import atomic_file
from lflc_weka.version import __version__

NAME = "lflc-weka"
JAR_NAME = f"{NAME}.jar"
_PYTHON_RECORD = "lflc/plugin/python.properties"

_DESCRIPTION = f"""\
PackageName={NAME}
Version={__version__}
Title=Multi-label learning with label-specific features (LFLC, LIFT)
Category=Classification, Experimenter
Author=The lflc-weka maintainers
Maintainer=The lflc-weka maintainers
License=GPL-3.0-or-later
Description=Runs the learners of lflc-weka in Weka's Experimenter, MEKA and MULAN.
Depends=weka (>=3.8.0)
"""


def _jar_bytes() -> bytes:
    # A properties file is Latin-1, and any character may be written as its UTF-16 escape.
    units = sys.executable.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escaped = "".join(f"\\u{unit}" for unit in units)
    content = io.BytesIO(PLUGIN_JAR.read_bytes())
    with zipfile.ZipFile(content, "a") as jar:
        jar.writestr(_PYTHON_RECORD, f"python={escaped}\n")
    return content.getvalue()


def _package_files() -> dict[str, bytes]:
    return {"Description.props": _DESCRIPTION.encode(), JAR_NAME: _jar_bytes()}


def build(path: Path) -> None:
    """Write the Weka package or, for a path that ends in .jar, the jar alone."""
    with atomic_file(path, binary=True) as stream:
        if path.suffix.lower() == ".jar":
            stream.write(_jar_bytes())
            return
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in _package_files().items():
                archive.writestr(name, content)


def package_folder(weka_home: Path | None) -> Path:
    """Where Weka looks for the package."""
    home = weka_home or os.environ.get("WEKA_HOME") or Path.home() / "wekafiles"
    return Path(home, "packages", NAME)


def install(weka_home: Path | None, meka_home: Path | None) -> list[Path]:
    """Install for Weka, and put the jar beside MEKA's own. Returns the files written."""
    files = {package_folder(weka_home) / name: content for name, content in _package_files().items()}
    if meka_home:
        files[Path(meka_classpath(meka_home)).with_name(JAR_NAME)] = _jar_bytes()
    for path, content in files.items():
        with atomic_file(path, binary=True) as stream:
            stream.write(content)
    return list(files)


def recorded_python(jar: Path) -> str:
    """The Python that a built jar starts."""
    with zipfile.ZipFile(jar) as archive:
        escaped = archive.read(_PYTHON_RECORD).decode().strip().removeprefix("python=")
    return bytes.fromhex(escaped.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


def is_current(jar: Path) -> bool:
    """Whether a built jar holds this release's classes."""
    with zipfile.ZipFile(jar) as built, zipfile.ZipFile(PLUGIN_JAR) as shipped:
        checksums = {entry.filename: entry.CRC for entry in built.infolist()}
        return all(checksums.get(entry.filename) == entry.CRC for entry in shipped.infolist())
