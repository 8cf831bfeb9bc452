"""Damaged and unwritable caches of compiled code, and Numba's settings."""

import errno
import importlib.util
import os
import subprocess
import sys

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

import cistrix.kernels.jit  # noqa: F401
from cistrix.core import cache

SOURCE = "import numba\n@numba.njit('int64(int64)', cache=True)\ndef add(x): return x + {}\n"
DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: data[: len(data) // 3] + bytes(64) + data[len(data) // 3 + 64 :],
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports afresh a module of cistrix, whose kernel is compiled as it is defined."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_reported", set())
    spec = importlib.util.spec_from_file_location("cistrix.sample", tmp_path / "sample.py")

    def load(source=None):
        if source:
            (tmp_path / "sample.py").write_text(source)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, spec.name, module)
        spec.loader.exec_module(module)
        return module.add

    return load


def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_made_again(load, tmp_path, suffix, damage):
    load(SOURCE.format(1))
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    compiled, cached = load(), load()
    assert (compiled(1), len(compiled.stats.cache_hits)) == (2, 0)
    assert (cached(1), len(cached.stats.cache_hits)) == (2, 1)


def test_a_failed_write_is_named_and_revives_no_older_code(load, tmp_path, monkeypatch, caplog):
    load(SOURCE.format(1))
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", no_room)
    assert load(SOURCE.format(1000))(1) == load()(1) == 1001
    (message,) = caplog.messages
    assert message.startswith(str(tmp_path / "cache"))
    assert os.strerror(errno.ENOSPC) in message


def test_kernels_need_no_writable_folder(load, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: no_room())
    assert load(SOURCE.format(1))(1) == 2


def test_numba_settings_made_in_python_are_kept():
    script = (
        "from numba import config; config.THREADING_LAYER = 'omp'\n"
        "import cistrix.kernels.jit; config.reload_config(); print(config.THREADING_LAYER)"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == "omp"
