import numpy as np
import pytest

from cistrix.core.errors import InputError
from cistrix.io.store import read_store, write_store


@pytest.fixture
def stored(tmp_path):
    arrays = {"w": np.arange(6.0).reshape(2, 3).T, "b": np.float32(2)}
    write_store(tmp_path, "model", "model", 2, {"width": np.int64(101)}, arrays)
    return tmp_path


def test_round_trip(stored):
    header, arrays = read_store(stored, "model", "model", 2)
    assert header == {"width": 101}
    assert (arrays["w"].tolist(), arrays["b"].tolist()) == ([[0, 3], [1, 4], [2, 5]], 2)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.safetensors", lambda raw: raw[:-1]),
        ("model.safetensors", lambda raw: raw[:-1] + b"\x07"),
        ("model.json", lambda raw: raw[:40]),
        ("model.json", lambda raw: b"[]"),
        ("model.json", lambda raw: raw.replace(b": 101", b": 102")),
    ],
)
def test_damage_is_refused(stored, name, damage):
    (stored / name).write_bytes(damage((stored / name).read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        read_store(stored, "model", "model", 2)


def test_newer_foreign_and_missing_stores_are_refused(stored):
    with pytest.raises(InputError, match="newer cistrix"):
        read_store(stored, "model", "model", 1)
    with pytest.raises(InputError, match="holds a cistrix model"):
        read_store(stored, "model", "pair model", 2)
    with pytest.raises(InputError, match=r"no encoder\.json"):
        read_store(stored, "encoder", "encoder", 1)
