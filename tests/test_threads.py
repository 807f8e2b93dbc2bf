"""Work that is shared among threads."""

import threading

import pytest
from helpers import problem
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import LIFT
from lflc_weka.numerics.threads import share_out, thread_map
from lflc_weka.svm import newton


def test_an_idle_thread_helps_a_busy_one():
    meeting = threading.Barrier(2, timeout=30)

    def meet(part):
        meeting.wait()  # passes only if another thread has the other part
        return part

    assert thread_map(lambda parts: share_out(meet, parts), ["ab", ""], n_jobs=2) == [["a", "b"], []]


def test_busy_threads_do_their_own_parts():
    assert thread_map(lambda n: sum(share_out(abs, range(-n, 0))), range(20), n_jobs=3) == [
        n * (n + 1) // 2 for n in range(20)
    ]
    assert share_out(abs, [-1, 2]) == [1, 2]


def test_an_error_in_a_shared_part_is_raised():
    with pytest.raises(ZeroDivisionError):
        thread_map(lambda parts: share_out(lambda part: 1 / part, parts), [[1, 0, 2], []], n_jobs=2)


def test_sharing_the_folds_does_not_change_the_model(monkeypatch):
    X, Y = problem(400)

    def scores(n_jobs):
        model = LIFT(base="native", random_state=0, n_jobs=n_jobs).fit(X, Y).model_
        return model.predict(X, n_jobs=1).scores

    together = scores(1)
    monkeypatch.setattr(newton, "SHARED_CELLS", 0)
    assert_array_equal(scores(1), scores(3))
    assert_allclose(scores(3), together, atol=1e-6)
