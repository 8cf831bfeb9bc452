"""Spares the command line the optional imports of a library, which may take seconds."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_own_process = False


def claim_process() -> None:
    """Say that only cistrix runs here, so nobody else can miss what a library goes without."""
    global _own_process
    _own_process = True


@dataclass(frozen=True)
class _Refusal:
    name: str

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if fullname == self.name:
            raise ModuleNotFoundError(name=fullname)


@contextmanager
def as_if_absent(name: str) -> Iterator[None]:
    """In a claimed process, let this module fail to import for a while."""
    if not _own_process:
        yield
        return
    loaded = sys.modules.pop(name, None)
    sys.meta_path.insert(0, refusal := _Refusal(name))
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
        if loaded is not None:
            sys.modules[name] = loaded
