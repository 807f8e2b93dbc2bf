"""What the user has said about a file's columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lflc_weka.data.schema import Schema

LabelChoice = int | str | Sequence[str] | None


@dataclass(frozen=True)
class Choices:
    """The arguments of ``load_dataset`` that a reader may need.

    Parameters
    ----------
    xml, labels, identifiers, text, nominal, like
        As in ``load_dataset``.
    labelled : bool
        False for a table that holds only features.
    streamed : bool
        True if the rows are used a block at a time, and not kept.
    joined : bool
        True if the rows are added to those of ``like``, so that features which it lacks still count.
    """

    xml: Path | None = None
    labels: LabelChoice = None
    identifiers: Sequence[str] = ()
    text: Sequence[str] = ()
    nominal: Sequence[str] = ()
    like: Schema | None = None
    labelled: bool = True
    streamed: bool = False
    joined: bool = False

    def expected_names(self) -> list[str]:
        """The names that the file is known to have, which help to find its header."""
        names = [*self.identifiers, *self.text, *self.nominal]
        if self.like is not None:
            return [*names, *(feature.name for feature in self.like.features), *self.like.label_columns]
        labels = parse_labels(self.labels)
        return [*names, *labels] if isinstance(labels, list) else names


NO_CHOICES = Choices()


def parse_labels(labels: LabelChoice) -> int | list[str] | None:
    """A count or a list of names, from either of them or from the text of ``--labels``."""
    if labels is None:
        return None
    if isinstance(labels, str) and not re.fullmatch(r"\s*[-+]?\d{1,18}\s*", labels):
        return [name.strip() for name in labels.split(",")]
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return int(labels)
    return [str(name) for name in labels]


def with_commas_restored(parts: Sequence[str], names: Sequence[str]) -> list[str]:
    """The parts of ``--labels``, with those put together again that spell one of the names, such as "TV, cable"."""
    split_names = {name: [part.strip() for part in name.split(",")] for name in names if "," in name}
    restored = list(parts)
    if set(parts) <= set(names):
        return restored
    for name, pieces in sorted(split_names.items(), key=lambda item: -len(item[1])):
        starts = [start for start in range(len(restored)) if restored[start : start + len(pieces)] == pieces]
        if starts:
            restored[starts[0] : starts[0] + len(pieces)] = [name]
    return restored
