"""What `lflc algorithms` prints: the learners as they describe themselves."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import click

from lflc_weka.evaluation.assignments import options_text
from lflc_weka.learners.core.learner import Learner
from lflc_weka.reports.document import TextTable
from lflc_weka.reports.terminal import print_table


def description(learner: Learner) -> dict[str, Any]:
    kind = type(learner)
    return {
        "class": kind.__name__,
        "summary": (kind.__doc__ or "").strip().partition("\n")[0],
        "citation": learner.citation,
        "revision": learner.revision,
        "accepts_unknown": learner.accepts_unknown,
        "parameters": learner.settings(),
    }


def print_algorithms(learners: Mapping[str, Learner]) -> None:
    for name, learner in learners.items():
        described = description(learner)
        click.echo(f"{click.style(name, bold=True)} ({described['class']})")
        for line in (described["summary"], described["citation"], options_text(described["parameters"])):
            click.echo(f"  {line}")
        click.echo()
    print_table(_parameter_table(learners))


def _parameter_table(learners: Mapping[str, Learner]) -> TextTable:
    """A row for each meaning of each name. Where a name has several, each says whose it is."""
    meanings: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for owner, learner in learners.items():
        for name, parameter in learner.declared().items():
            meanings[name][parameter.help, parameter.allowed.text].append(owner)
    rows = []
    for name, own_meanings in meanings.items():
        for (meaning, allowed), owners in own_meanings.items():
            rows.append([name, f"{', '.join(owners)}: {meaning}" if len(own_meanings) > 1 else meaning, allowed])
    return TextTable("Set with -p NAME=VALUE", ["Parameter", "Meaning", "Values"], rows, 3)
