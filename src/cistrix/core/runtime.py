"""The seed, threads and device that a job runs with."""

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cistrix.core.errors import InputError
from cistrix.core.threads import set_threads

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """How a job runs. On the CPU the seed fixes the result, whatever the threads."""

    seed: int = 0
    """Seed of every random choice."""
    threads: int | None = None
    """Threads to use; all cores if not given."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where networks are trained; auto takes a GPU if there is one."""

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"the seed must be 0 or more, not {self.seed}")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads must be 1 or more, not {self.threads}")
        if self.device not in ("auto", "cpu", "cuda"):
            raise InputError(f"the device must be auto, cpu or cuda, not {self.device!r}")

    def apply(self) -> None:
        """Make the thread count take effect."""
        set_threads(self.threads)

    def rng(self, purpose: str) -> "np.random.Generator":
        """A fresh generator for one purpose, independent of those for other purposes."""
        import numpy as np

        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])
