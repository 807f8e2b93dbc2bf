"""Experiment folders of format 1. Their result files are read as they are, and only the list is converted."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lflc_weka.evaluation.assignments import parse_grid, single_values
from lflc_weka.evaluation.splits import Splitter
from lflc_weka.experiments.json_files import Json
from lflc_weka.experiments.listings import Listing
from lflc_weka.experiments.results import Result
from lflc_weka.learners.registry import LEARNERS

RELEASE = "0.1.0"
ROUNDEST_PERCENTAGES = (50, *range(10, 100, 10), *range(5, 100, 5), *range(1, 100))


def converted_listings(cells: list[Json], read_trial: Callable[[str], Json | None]) -> list[Listing]:
    """Format 1 listed one grid, so all its results have one protocol and one seed."""
    protocol, train_fraction = _inferred_protocol(cells)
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


def _inferred_protocol(cells: list[Json]) -> tuple[str, float | None]:
    """The protocol and its training share were not stored, but the folds' numbers and sizes tell most of them."""
    folds = max((cell["fold"] for cell in cells), default=1)
    if folds > 1:
        return Splitter(folds).proportions, None
    sizes = {(cell["train_size"], cell["test_size"]) for cell in cells}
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
    old = [listing.result for listing in earlier if listing.is_of_format_1]
    old_splits = {(result.data_checksum, result.split_checksum) for result in old}
    clean = [listing.result for listing in new if not listing.result.hide_labels and not listing.result.flip_labels]
    match = next((result for result in clean if (result.data_checksum, result.split_checksum) in old_splits), None)
    new_learners = {listing.result.learner for listing in new}
    new_places = {listing.place for listing in new}

    prepared = []
    for listing in earlier:
        if listing.is_of_format_1:
            if match:
                listing = _changed(listing, protocol=match.protocol, train_fraction=match.train_fraction)
            if listing.result.learner in new_learners and listing.place not in new_places:
                options = f"{listing.result.options} release={RELEASE}".strip()
                listing = _changed(
                    listing, options=options, parameters=listing.result.parameters | {"release": RELEASE}
                )
        prepared.append(listing)
    return prepared


def _changed(listing: Listing, **changes: Any) -> Listing:
    return replace(listing, result=replace(listing.result, **changes))
