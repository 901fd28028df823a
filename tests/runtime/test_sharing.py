import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import contexttree as ct
from contexttree.models.laws import Laws
from contexttree.runtime import threads
from contexttree.runtime.sharing import shared_property


class Shared:
    def __init__(self, work):
        self.work = work

    @shared_property
    def value(self):
        return self.work()


def test_two_objects_do_not_wait_for_each_other():
    both = Barrier(2, timeout=30)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda _: Shared(both.wait).value, range(2))) == [0, 1]


def test_a_failure_is_not_kept():
    shared = Shared(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shared.value  # noqa: B018
    shared.work = lambda: 1
    assert shared.value == 1


def test_threads_that_score_make_one_table_of_the_laws(monkeypatch):
    x, made, dense = "aab" * 1000, [], Laws.dense
    model = ct.fit(x)
    model.smoothed()

    def slowly(laws, nodes):
        made.append(laws)
        time.sleep(0.05)  # so that the other threads come to need it
        return dense(laws, nodes)

    monkeypatch.setenv("CONTEXTTREE_THREADS", "4")
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 100)
    monkeypatch.setattr(Laws, "dense", slowly)
    model.score(x)
    assert len(made) == 1
