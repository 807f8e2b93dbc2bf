"""The group of commands. Each imports what it needs when it runs, which keeps `lflc --help` quick."""

from typing import Any

import click

from lflc_weka.cli import (
    algorithms,
    data,
    evaluate,
    experiment,
    explain,
    java,
    predict,
    report,
    reproduce,
    train,
    transform,
)
from lflc_weka.errors import Audience, LflcError
from lflc_weka.version import __version__


class Commands(click.Group):
    """Prints what the user can mend as one line, without a traceback."""

    def invoke(self, context: click.Context) -> Any:
        Audience.types_commands = True
        try:
            return super().invoke(context)
        except LflcError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            message = "Out of memory. Try -p max_centres=N, -p top_features=SHARE or fewer --jobs."
            raise click.ClickException(message) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error
        finally:
            Audience.types_commands = False


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100},
)
@click.version_option(__version__, prog_name="lflc-weka")
def main() -> None:
    """Multi-label learning with label-specific features, on MULAN, MEKA and CSV files.

    Start with: lflc evaluate DATA.arff
    """


COMMANDS = (
    algorithms.algorithms,
    data.fetch,
    data.info,
    evaluate.evaluate,
    evaluate.score,
    experiment.experiment,
    explain.explain,
    java.crosscheck,
    java.doctor,
    java.plugin,
    predict.predict,
    report.report,
    reproduce.reproduce,
    train.train,
    transform.transform,
)
for command in COMMANDS:
    main.add_command(command)
