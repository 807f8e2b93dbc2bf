"""An experiment's folder: ``experiment.json`` lists the results, and ``cells/`` and ``scores/`` hold them."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import nan
from pathlib import Path

from filelock import FileLock, Timeout

from lflc_weka.data.output import PARTIAL_SUFFIX, atomic_file
from lflc_weka.errors import file_error
from lflc_weka.experiments import version1
from lflc_weka.experiments.json_files import VERSION, Json, digest, read_json, write_json
from lflc_weka.experiments.listings import Listing, current_listings
from lflc_weka.experiments.results import Result, Results
from lflc_weka.experiments.scores import StoredScores, file_checksum

MANIFEST = "experiment.json"
RESULT_TABLES = ("results.arff", "results.csv")
OWN_FILES = (MANIFEST, *RESULT_TABLES, "report.html", "report.md", "report.tex")


class Store:
    """A finished trial's files are named by its key, and are never removed, even when no longer listed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = folder / MANIFEST

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The operating system frees the lock however this process ends."""
        self._refuse_foreign_files()
        try:
            (self.folder / "cells").mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / ".lock", timeout=0).acquire()
        except Timeout:
            message = "is in use by another run; wait for it, or choose another folder"
            raise file_error(self.folder, None, message) from None
        except OSError as error:
            raise file_error(self.folder, None, f"cannot be written: {error.strerror}") from None
        with lock:
            for start in ("cells/", "scores/", f".{MANIFEST}", ".results"):
                for leftover in self.folder.glob(f"{start}.*{PARTIAL_SUFFIX}"):
                    leftover.unlink()
            yield

    def _refuse_foreign_files(self) -> None:
        if read_json(self.manifest) or any(map(read_json, self.folder.glob("cells/*.json"))):
            return
        for name in OWN_FILES:
            if (self.folder / name).exists():
                message = "is not from an experiment of ours and would be overwritten; choose another folder"
                raise file_error(self.folder / name, None, message)

    def data_files(self, paths: Sequence[Path]) -> dict[str, str]:
        """The files' checksums by their paths from the folder, which stay right when both are moved together."""
        checksums = {os.path.relpath(path.resolve(), self.folder.resolve()): file_checksum(path) for path in paths}
        return {path: checksum for path, checksum in checksums.items() if checksum}

    def add_listings(self, new: Sequence[Listing]) -> list[Listing]:
        """List these beside the finished earlier ones. Returns those that they outdate without replacing."""
        # An unfinished one that is asked for again stays too, for its place in the order: the first is the control.
        asked = {listing.place for listing in new}
        earlier = [listing for listing in self.listings() if listing.place in asked or self._read_trial(listing.key)]
        earlier = version1.beside_new_listings(earlier, new)
        current = current_listings([*earlier, *new])
        write_json(self.manifest, {"results": [listing.as_json() for listing in current]})
        places = {listing.place for listing in current}
        return [listing for listing in earlier if listing.place not in places]

    def listings(self) -> list[Listing]:
        """What the manifest lists. A damaged one is made again from the results themselves."""
        manifest = read_json(self.manifest)
        try:
            if manifest and "cells" in manifest.content:
                return version1.converted_listings(manifest.content["cells"], self._read_trial)
            if manifest and manifest.is_intact:
                return [Listing.from_json(content) for content in manifest.content["results"]]
        except KeyError, TypeError, ValueError:
            pass
        if manifest and isinstance(manifest.version, int) and manifest.version > VERSION:
            message = f"has format version {manifest.version}, which needs a newer lflc-weka"
            raise file_error(self.manifest, None, message)
        return self._recovered_listings()

    def _recovered_listings(self) -> list[Listing]:
        trials = [self._read_trial(path.stem) for path in self.folder.glob("cells/*.json")]
        described = [trial for trial in trials if trial and "listing" in trial]
        described.sort(key=lambda trial: trial["finished"])
        return current_listings([Listing.from_json(trial["listing"]) for trial in described])

    def write_trial(self, listing: Listing, content: Json, scores: bytes) -> None:
        # The scores go first, so that a result is never without them.
        with atomic_file(self._scores_path(listing.key), binary=True) as stream:
            stream.write(scores)
        stored = {"listing": listing.as_json(), **content, "scores_checksum": hashlib.sha256(scores).hexdigest()}
        write_json(self._trial_path(listing.key), stored)

    def is_finished(self, key: str) -> bool:
        """A trial whose result or scores are damaged is not."""
        trial = self._read_trial(key)
        return trial is not None and file_checksum(self._scores_path(key)) == trial["scores_checksum"]

    def results(self) -> list[Result]:
        """A result for each listing, without measures where its trial has not finished."""
        listings = self.listings()
        if not listings:
            raise file_error(self.folder, None, f"is not an experiment's folder: it has no readable {MANIFEST}")
        paths = {path for listing in listings for path in listing.data_files}
        checksums = {path: file_checksum(self.folder / path) for path in paths}
        results = []
        for listing in listings:
            # A file that is gone may only have been moved.
            changed = any(checksums[path] not in (None, checksum) for path, checksum in listing.data_files.items())
            results.append(replace(self._result(listing), data_changed=changed))
        return results

    def _result(self, listing: Listing) -> Result:
        trial = self._read_trial(listing.key)
        if trial is None:
            return listing.result
        checksum = trial.get("scores_checksum")
        return replace(
            listing.result,
            measures={name: nan if value is None else value for name, value in trial["measures"].items()},
            tuned=trial["tuned"],
            versions=trial["versions"],
            statistics=trial.get("statistics", {}),
            scores=StoredScores(self._scores_path(listing.key), checksum) if checksum else None,
            **trial["times"],
        )

    def _read_trial(self, key: str) -> Json | None:
        """None if the result is missing or damaged. Its checksum and key vouch for it, whatever its version says."""
        stored = read_json(self._trial_path(key))
        if stored is None or not stored.is_intact or digest(stored.content.get("settings")) != key:
            return None
        return stored.content

    def _trial_path(self, key: str) -> Path:
        return self.folder / "cells" / f"{key}.json"

    def _scores_path(self, key: str) -> Path:
        return self.folder / "scores" / f"{key}.npz"


def read_experiment(folder: str | os.PathLike[str]) -> Results:
    """Read the results in an experiment's folder.

    Parameters
    ----------
    folder : path
        What ``experiment`` or ``lflc experiment`` wrote, in this release or an earlier one.

    Examples
    --------
    >>> from lflc_weka import experiment
    >>> folder = experiment("arff/digits.arff", "mlknn", repeats=1).folder
    >>> [result.learner for result in read_experiment(folder)]
    ['mlknn']
    """
    return Results(Store(Path(folder)).results(), Path(folder))
