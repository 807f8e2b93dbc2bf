"""Find Java and the user's MEKA or MULAN, for work that runs in a JVM of its own."""

import os
from pathlib import Path

from lflc_weka.bridge.jvm import COMMON_OPTIONS, INSTALL_JAVA, chosen_java
from lflc_weka.errors import LflcError, argument_error

PLUGIN_JAR = Path(__file__).with_name("lflc-weka.jar")
STOCK_SMO = "weka.classifiers.functions.SMO"


def java_command(classpath: list[str], main_class: str) -> list[str]:
    """The command that runs a class, in the Java of ``JAVA_HOME`` or else the one on the path."""
    java = chosen_java()
    if not java:
        raise LflcError(f"No java command was found. {INSTALL_JAVA}")
    opens = "--add-opens=java.base/java.lang=ALL-UNNAMED"  # Weka's package loader needs it
    return [java, opens, *COMMON_OPTIONS, "-cp", os.pathsep.join(classpath), main_class]


def meka_classpath(home: str | Path) -> str:
    """The jars of an unpacked MEKA release, or of any folder that holds MEKA's jars."""
    for folder in (Path(home, "lib"), Path(home)):
        if any(folder.glob("meka*.jar")) or any(folder.glob("mulan*.jar")):
            return str(folder.resolve() / "*")
    raise LflcError(f"{home} holds no MEKA or MULAN jar, and nor does its lib folder")


def host_classpath(classpath: str | None) -> list[str]:
    """The entries of the given class path, or else the jars in ``MEKA_HOME``."""
    if classpath:
        return classpath.split(os.pathsep)
    if home := os.environ.get("MEKA_HOME"):
        return [meka_classpath(home)]
    raise argument_error("A MEKA or MULAN learner needs `meka_home=DIR`, `classpath=JARS` or the MEKA_HOME variable")
