"""Experiment folders of format 1. Their result files are read as they are, and only the list is converted."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lflc_weka.evaluation.assignments import parse_grid, single_values
from lflc_weka.evaluation.splits import Splitter
from lflc_weka.experiments.json_files import Json, digest
from lflc_weka.experiments.listings import Listing
from lflc_weka.experiments.results import Result
from lflc_weka.learners.registry import LEARNERS

RELEASE = "0.1.0"
ROUNDEST_PERCENTAGES = (50, *range(10, 100, 10), *range(5, 100, 5), *range(1, 100))


def converted_listings(cells: list[Json], read_trial: Callable[[str], Json | None]) -> list[Listing]:
    """Format 1 listed one grid, so all its results have one protocol and one seed."""
    folds = max((cell["fold"] for cell in cells), default=1)
    protocol, train_fraction = inferred_protocol(folds, {(cell["train_size"], cell["test_size"]) for cell in cells})
    trials = {cell["key"]: read_trial(cell["key"]) for cell in cells}
    settings = {key: trial["settings"] for key, trial in trials.items() if trial}
    seed = next((own["seed"] for own in settings.values()), None)
    listings = []
    for cell in cells:
        own = settings.get(cell["key"], {})
        result = replace(
            _listed_result(cell),
            protocol=protocol,
            train_fraction=train_fraction,
            seed=seed,
            data_checksum=own.get("data_checksum", ""),
            split_checksum=own.get("split_checksum", ""),
        )
        listings.append(Listing(cell["key"], result))
    return listings


def _listed_result(cell: Json) -> Result:
    grid = parse_grid(shlex.split(cell["options"]))
    fixed = {name: values for name, values in grid.items() if not name.startswith("tune:")}
    return Result(
        **{name: cell[name] for name in ("dataset", "scheme", "options", "run", "fold", "train_size", "test_size")},
        source=cell["convention"],
        display_name=LEARNERS[cell["scheme"]].display_name if cell["scheme"] in LEARNERS else "",
        parameters=single_values(fixed),
        tune={name.removeprefix("tune:"): values for name, values in grid.items() if name not in fixed},
    )


def inferred_protocol(folds: int, sizes: set[tuple[float, float]]) -> tuple[str, float | None]:
    """A protocol that was not stored and its training share, from the folds and the (training, test) sizes."""
    if folds > 1:
        return Splitter(folds).proportions, None
    for percentage in ROUNDEST_PERCENTAGES:
        share = percentage / 100
        if all(abs(share * (train + test) - train) <= 1 for train, test in sizes):
            return Splitter(train_fraction=share).proportions, share
    return "given split", None


def beside_new_listings(earlier: Sequence[Listing], new: Sequence[Listing]) -> list[Listing]:
    """Prepare the ``earlier`` listings of format 1 for new ones to join them. The others stay as they are.

    Where the splits prove to be the same, the protocol is the new one's. The defaults differ between the formats, so
    a learner that runs again replaces its results on the same splits, and the rest name their release.
    """
    same_splits = _on_the_same_splits(earlier, new)
    learners = {_settings(listing.result): listing.result for listing in new}
    places = {listing.place for listing in new}
    prepared = []
    for listing in earlier:
        if listing.is_of_format_1 and same_splits:
            listing = _changed(listing, protocol=same_splits.protocol, train_fraction=same_splits.train_fraction)
        same_learner = learners.get(_settings(listing.result))
        if listing.is_of_format_1 and same_learner:
            # Format 1 wrote the options in the order in which they were typed.
            respelled = _changed(listing, options=same_learner.options)
            listing = respelled if respelled.place in places else _with_release(listing)
        prepared.append(listing)
    return prepared


def _on_the_same_splits(earlier: Sequence[Listing], new: Sequence[Listing]) -> Result | None:
    """A new result, with true training labels, on a split that one of format 1 has."""
    old = [listing.result for listing in earlier if listing.is_of_format_1]
    old_splits = {(result.data_checksum, result.split_checksum) for result in old}
    for listing in new:
        result = listing.result
        has_noise = result.hide_labels or result.flip_labels
        if not has_noise and (result.data_checksum, result.split_checksum) in old_splits:
            return result
    return None


def _settings(result: Result) -> str:
    return digest([result.scheme, result.parameters, result.tune])


def _with_release(listing: Listing) -> Listing:
    options = f"{listing.result.options} release={RELEASE}".strip()
    return _changed(listing, options=options, parameters=listing.result.parameters | {"release": RELEASE})


def _changed(listing: Listing, **changes: Any) -> Listing:
    return replace(listing, result=replace(listing.result, **changes))
