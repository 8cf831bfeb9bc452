import os
import tempfile

import numpy as np
import pytest

from cistrix.core import ledger
from cistrix.core.cache import cache_dir
from cistrix.core.errors import InputError
from cistrix.core.runtime import Runtime
from cistrix.core.threads import available_cores, map_threads, spread, thread_count


@pytest.mark.parametrize("threads", [1, 2, 1000])
@pytest.mark.parametrize("n", [0, 1, 7, 1000])
def test_spread_covers_each_item_once(threads, n):
    Runtime(threads=threads).apply()
    visits = np.zeros(n, int)
    spread(lambda low, high: np.add.at(visits, np.arange(low, high), 1), n, grain=3)
    assert (visits == 1).all()
    assert thread_count() == min(threads, available_cores())


def test_nested_threads_keep_order_and_report_to_the_ledger():
    def work(item):
        ledger.notice(f"item {item}")
        return map_threads(abs, [-item, item])

    Runtime().apply()
    with ledger.recording() as recorded:
        assert map_threads(work, range(3)) == [[0, 0], [1, 1], [2, 2]]
    assert sorted(recorded.notices) == ["item 0", "item 1", "item 2"]


def test_generators_depend_on_seed_and_purpose():
    cases = [(0, "a"), (0, "a"), (0, "b"), (1, "a")]
    draws = [Runtime(seed=seed).rng(purpose).random() for seed, purpose in cases]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3


def test_an_unusable_cache_gives_way_to_a_private_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CISTRIX_CACHE", str(tmp_path / "file"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    private = tmp_path / f"cistrix-{os.getuid()}"
    assert cache_dir("numba") == private / "numba"
    private.chmod(0o777)
    with pytest.raises(InputError, match="not private"):
        cache_dir("numba")
