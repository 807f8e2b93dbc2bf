"""How the records of a version 1 lflc-plus model become today's.

Such a model had no trees. For each distance it had a regression for each block of rows, and took their mean. That is
one regression on the centres of all blocks, in which each block keeps its own width of Gaussian.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix, join_rows
from lflc_weka.persistence.version1.converter import Build, Converter, Fields
from lflc_weka.state import expect

_KERNEL_OF_SHARPNESS = {1: 0, 4: 1}


class _Block(NamedTuple):
    """One block's regressions for one distance. ``coefficients`` has the axes kernel, label and centre."""

    gaussians: Any
    sharpness: list[int]
    coefficients: Array


def _block(fields: Fields, build: Build) -> _Block:
    centres: Matrix = fields["rows"]
    expect(isinstance(centres, np.ndarray) or sparse.issparse(centres), "the centres must be a matrix")
    mean_squares = np.full(centres.shape[0], float(fields["mean_square"]))
    gaussians = build("gaussians", {"space": fields["space"], "centres": centres, "mean_squares": mean_squares})
    return _Block(gaussians, fields["sharpness"], fields["coefficients"])


def _joined_gaussians(blocks: list[_Block], build: Build) -> Any:
    parts = [block.gaussians for block in blocks]
    centres = join_rows([part.centres for part in parts])
    mean_squares = np.concatenate([part.mean_squares for part in parts])
    return build("gaussians", {"space": parts[0].space, "centres": centres, "mean_squares": mean_squares})


def _joined_ridge(blocks_by_distance: list[list[_Block]], build: Build) -> Any:
    mixtures = []
    maps = []
    for distance, blocks in enumerate(blocks_by_distance):
        joined = np.concatenate([block.coefficients for block in blocks], axis=2) / len(blocks)
        for sharpness, by_label in zip(blocks[0].sharpness, joined, strict=True):
            mixture = np.zeros((len(blocks_by_distance), len(_KERNEL_OF_SHARPNESS)))
            mixture[distance, _KERNEL_OF_SHARPNESS[sharpness]] = 1
            mixtures.append(mixture)
            maps.append(_linear_map(by_label, np.zeros(len(by_label)), build))
    distances = [_joined_gaussians(blocks, build) for blocks in blocks_by_distance]
    return build("kernel-ridge", {"distances": distances, "mixtures": np.array(mixtures), "maps": maps})


def _linear_map(weights: Array, intercepts: Array, build: Build) -> Any:
    fields = {"weights": np.ascontiguousarray(weights), "scales": np.ones(len(intercepts)), "intercepts": intercepts}
    return build("linear-map", fields)


def _model(fields: Fields, build: Build) -> Any:
    ridge = _joined_ridge(fields["ridges"], build) if fields["ridges"] else None
    unchanged = {name: fields[name] for name in ("fixed", "stack")}
    return build("plus-model", unchanged | {"ridge": ridge, "trees": None})


def _stack(fields: Fields, build: Build) -> Any:
    mixing = fields["mixing"]
    if mixing is not None:
        mixing = _linear_map(mixing.T, -fields["centre"] @ mixing, build)
    unchanged = {name: fields[name] for name in ("prior", "weights", "competes")}
    return build("stack", unchanged | {"mixing": mixing, "own_weights": None})


CONVERTERS: dict[str, Converter] = {"kernel-ridge": _block, "plus-model": _model, "stack": _stack}
