"""Solving with a large positive definite matrix, in single precision and half of its memory.

LAPACK is not used for the whole matrix because its rounding depends on the number of threads. Here the work is cut
into the same panels for any ``n_jobs``, and each panel is a matrix product that releases the GIL.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg

from lflc_weka.numerics.matrices import Array, squared_norms
from lflc_weka.numerics.threads import blocks, thread_map

PANEL_ROWS = 256


class Triangle:
    """The lower triangle of a square matrix. Each of the ``panels`` holds some rows, up to the end of the diagonal."""

    def __init__(self, size: int, n_jobs: int | None) -> None:
        self.size = size
        self.n_jobs = n_jobs
        self.spans = blocks(size, PANEL_ROWS)
        self.panels = [np.zeros((span.stop - span.start, span.stop), np.float32) for span in self.spans]

    def each_panel[Result](self, work: Callable[[slice, Array], Result], first: int = 0) -> list[Result]:
        """Call ``work`` with each panel's rows and the panel, in threads, the longest panel first."""
        places = range(first, len(self.panels))
        return thread_map(lambda i: work(self.spans[i], self.panels[i]), places, self.n_jobs, cost=places)

    def trace(self) -> float:
        return sum(float(np.trace(panel[:, span])) for span, panel in zip(self.spans, self.panels))

    def add_to_diagonal(self, values: Array | float) -> None:
        diagonal = np.broadcast_to(values, self.size)
        for span, panel in zip(self.spans, self.panels):
            panel[:, span] += np.diag(diagonal[span])

    def factorise(self) -> InverseFactor:
        """Overwrite the symmetric matrix A = L L' with the inverse of L, by eliminating one panel at a time."""
        for place, (span, panel) in enumerate(zip(self.spans, self.panels)):
            corner = linalg.cholesky(panel[:, span], lower=True, check_finite=False)
            inverse = linalg.lapack.strtri(corner, lower=True)[0]
            # Left of the diagonal the pivot rows hold the inverse of L, and right of it the transpose of L.
            pivot_rows = np.empty((len(panel), self.size), np.float32)
            panel[:, : span.start] = inverse @ panel[:, : span.start]
            panel[:, span] = inverse
            pivot_rows[:, : span.stop] = panel
            for later_span, later_panel in zip(self.spans[place + 1 :], self.panels[place + 1 :]):
                pivot_rows[:, later_span] = inverse @ later_panel[:, span].T
            self.each_panel(partial(_eliminate, span, pivot_rows), first=place + 1)
        return InverseFactor(self)


def _eliminate(pivot_span: slice, pivot_rows: Array, span: slice, panel: Array) -> None:
    panel[:, pivot_span] = 0
    panel -= pivot_rows[:, span].T @ pivot_rows[:, : span.stop]


class InverseFactor:
    """A lower triangular M such that M' M is the inverse of a matrix A."""

    def __init__(self, triangle: Triangle) -> None:
        self._triangle = triangle

    def solve(self, right_sides: Array) -> Array:
        """The inverse of A, times ``right_sides``."""
        triangle = self._triangle
        halfway = np.vstack(triangle.each_panel(lambda span, panel: panel @ right_sides[: span.stop]))
        return np.vstack(thread_map(partial(self._transposed_times, halfway), triangle.spans, triangle.n_jobs))

    def _transposed_times(self, matrix: Array, columns: slice) -> Array:
        product = np.zeros((columns.stop - columns.start, matrix.shape[1]), np.float32)
        for span, panel in zip(self._triangle.spans, self._triangle.panels):
            if span.start >= columns.start:
                product += panel[:, columns].T @ matrix[span]
        return product

    def diagonal(self) -> Array:
        """The diagonal of the inverse of A."""
        diagonal = np.zeros(self._triangle.size, np.float32)
        for span, panel in zip(self._triangle.spans, self._triangle.panels):
            diagonal[: span.stop] += squared_norms(panel.T)
        return diagonal

    def quadratic_forms(self, rows: Array) -> Array:
        """For each row x, x times the inverse of A times x'."""
        forms = np.zeros(len(rows), np.float32)
        for span, panel in zip(self._triangle.spans, self._triangle.panels):
            forms += squared_norms(rows[:, : span.stop] @ panel.T)
        return forms
