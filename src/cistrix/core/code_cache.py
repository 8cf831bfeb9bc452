"""Numba's cache of compiled code, made to survive damaged files and failed writes."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, dispatcher, serialize
from numba.core.runtime import rtsys

from cistrix.core.cache import optional_write


class _CheckedFiles(caching.IndexDataCacheFile):
    """Each data file holds a checksum, and says what it was compiled from.

    Damaged machine code may unpickle and then crash. And the index is written first, so after a
    failed write it can point to the code of another signature, or of an older source.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = serialize.dumps((self._origin(key), data))
        super().save(key, (zlib.crc32(payload), payload))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            checksum, payload = super().load(key)
            if checksum == zlib.crc32(payload):
                origin, data = pickle.loads(payload)
                return data if origin == self._origin(key) else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def _origin(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key


class _Cache(caching.FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # The prefix hides the files from a plain Numba that shares the folder.
        name, stamp = f"checked-{self._impl.filename_base}", self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, name, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that its compiler needs. Stored code needs its runtime."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with optional_write(self.cache_path):
            super().save_overload(sig, data)


def _cache_for(function: Any) -> Any:
    if str(function.__module__).partition(".")[0] != "cistrix":
        return caching.FunctionCache(function)
    try:
        return _Cache(function)
    except RuntimeError:  # Numba found no folder that it can write to.
        return caching.NullCache()


def install() -> None:
    """Use this cache for the kernels of cistrix that are defined from now on."""
    vars(dispatcher)["FunctionCache"] = _cache_for
