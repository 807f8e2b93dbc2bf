"""Which results may stand in one table."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from lflc_weka.experiments.results import Result

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Group(NamedTuple):
    """Results that may be ranked together. The title tells them from the other groups."""

    title: str
    results: list[Result]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In the order in which the keys first occur."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def with_protocols(results: Sequence[Result], origin: str) -> list[Result]:
    """Fill in the protocols and the splits' checksums that the results of one file, ``origin``, do not record."""
    of_each_learner = grouped(results, lambda result: (result.dataset, result.learner))
    folds = {key: max(result.fold for result in own) for key, own in of_each_learner.items()}
    return [
        replace(
            result,
            protocol=result.protocol or _inferred_protocol(result, folds[result.dataset, result.learner]),
            split_checksum=result.split_checksum or _split_identity(result, origin),
        )
        for result in results
    ]


def _inferred_protocol(result: Result, folds: int) -> str:
    if folds > 1:
        return f"{folds}-fold"
    rows = result.train_size + result.test_size
    if not rows > 0:
        return "unknown"
    # The roundest share that gives this many training rows.
    shares = [step * round(100 * result.train_size / rows / step) for step in (10, 5, 1)]
    share = next((share for share in shares if abs(share * rows / 100 - result.train_size) <= 1), shares[-1])
    return f"{share}/{100 - share}"


def _split_identity(result: Result, origin: str) -> str:
    # Weka's Experimenter seeds a split with its run's number. Other tools' splits are known to agree only in one file.
    scope = "weka" if result.source == "weka" else origin
    return f"{scope}, run {result.run}, fold {result.fold}, {result.train_size:.0f} training rows"


def comparable_groups(results: Sequence[Result]) -> list[Group]:
    """A group for each protocol.

    Different learners that ran with different seeds or conventions share a group, though they get no paired test.
    One learner that ran with several has no single mean, so then the group is divided further.
    """
    groups = [Group(protocol, members) for protocol, members in grouped(results, _protocol).items()]
    for trait in (_generator, _convention, _seed):
        groups = [part for group in groups for part in _divided(group, trait)]
    return groups


def _divided(group: Group, trait: Callable[[Result], str]) -> list[Group]:
    of_each_learner = grouped(group.results, lambda result: (result.dataset, result.learner))
    if all(len(set(map(trait, results))) == 1 for results in of_each_learner.values()):
        return [group]
    return [Group(f"{group.title}, {value}", members) for value, members in grouped(group.results, trait).items()]


# Weka's and MULAN's splits are random splits from another generator, so they belong to the same protocol.
_GENERATOR = re.compile(r", (weka|mulan)\b")


def _protocol(result: Result) -> str:
    return _GENERATOR.sub("", result.protocol)


def _generator(result: Result) -> str:
    found = _GENERATOR.search(result.protocol)
    return f"{found[1]} splits" if found else "random splits"


def _convention(result: Result) -> str:
    return f"{result.source} convention"


def _seed(result: Result) -> str:
    return "unknown seed" if result.seed is None else f"seed {result.seed}"
