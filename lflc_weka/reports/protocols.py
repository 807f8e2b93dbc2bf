"""Which results may stand in one table."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lflc_weka.experiments.results import Result
from lflc_weka.experiments.version1 import inferred_protocol


class Group(NamedTuple):
    """Results that may be ranked together. The title tells them from the other groups."""

    title: str
    results: list[Result]


def grouped[Item, Key: Hashable](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In the order in which the keys first occur."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def with_protocols(results: Sequence[Result], origin: str) -> list[Result]:
    """Fill in the protocols, their shares and the splits' checksums that the file ``origin`` does not record."""
    of_each_learner = grouped(results, lambda result: (result.dataset, result.learner))
    inferred = {key: _inferred(own) for key, own in of_each_learner.items()}
    completed = []
    for result in results:
        protocol, train_fraction = inferred[result.dataset, result.learner]
        if not result.protocol:
            result = replace(result, protocol=protocol)
        if result.train_fraction is None and result.protocol.startswith(protocol):
            result = replace(result, train_fraction=train_fraction)
        if not result.split_checksum:
            result = replace(result, split_checksum=_split_identity(result, origin))
        completed.append(result)
    return completed


def _inferred(results: Sequence[Result]) -> tuple[str, float | None]:
    folds = max(result.fold for result in results)
    sizes = {(result.train_size, result.test_size) for result in results if result.train_size + result.test_size > 0}
    if folds == 1 and not sizes:
        return "unknown", None
    return inferred_protocol(folds, sizes)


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
