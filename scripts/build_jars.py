"""Build the two jars that the package ships from the Java in plugins/, or with --check prove that they match it.

Needs Maven, to gather MEKA and a fixed compiler into plugins/target/lib.
"""

import io
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import click

from lflc_weka.bridge.hosts import PLUGIN_JAR, java_command
from lflc_weka.bridge.jvm import JAR, LEAST_JAVA, weka_jars

PLUGINS = Path(__file__).resolve().parents[1] / "plugins"
LIBRARIES = PLUGINS / "target" / "lib"


def gather_libraries() -> None:
    done = LIBRARIES / ".gathered"
    if not done.exists() or done.stat().st_mtime < (PLUGINS / "pom.xml").stat().st_mtime:
        shutil.rmtree(LIBRARIES, ignore_errors=True)  # or an earlier version of a jar would stay beside the new one
        command = ["mvn", "-B", "-q", "dependency:copy-dependencies", f"-DoutputDirectory={LIBRARIES}"]
        subprocess.run(command, cwd=PLUGINS, check=True)
        done.touch()


def compile_java(sources: Path, classpath: list[str], classes: Path) -> None:
    compiler_jars = [str(jar) for jar in LIBRARIES.glob("ecj-*.jar")]
    compiler = java_command(compiler_jars, "org.eclipse.jdt.internal.compiler.batch.Main")
    options = [
        f"-{LEAST_JAVA}",
        "-encoding",
        "UTF-8",
        "-proc:none",
        "-cp",
        os.pathsep.join(classpath),
        "-d",
        str(classes),
    ]
    files = map(str, sorted(sources.rglob("*.java")))
    subprocess.run([*compiler, *options, *files], check=True)


def build(sources: Path, classpath: list[str]) -> bytes:
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(content, "w") as jar:
        classes = Path(folder)
        compile_java(sources, classpath, classes)
        for file in sorted(classes.rglob("*.class")):
            # Uncompressed and undated, so that the bytes depend on the source alone.
            jar.writestr(zipfile.ZipInfo(file.relative_to(classes).as_posix()), file.read_bytes())
    return content.getvalue()


@click.command(help=__doc__)
@click.option("--check", is_flag=True)
def main(check: bool) -> None:
    gather_libraries()
    hosts = [str(jar) for name in ("meka", "mulan", "weka-dev") for jar in LIBRARIES.glob(f"{name}-*.jar")]
    for jar, sources, classpath in ((JAR, "bridge", weka_jars()), (PLUGIN_JAR, "hosts", hosts)):
        content = build(PLUGINS / sources, classpath)
        if not check:
            jar.write_bytes(content)
        elif content != jar.read_bytes():
            raise click.ClickException(f"{jar.name} does not match plugins/{sources}; run scripts/build_jars.py")
        click.echo(f"{jar.name} matches plugins/{sources}")


if __name__ == "__main__":
    main()
