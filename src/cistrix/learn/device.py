"""Where torch runs, on how many threads, and from which seed."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from cistrix.core.errors import InputError


def resolve_device(name: str) -> torch.device:
    """Turn "auto", "cpu" or "cuda" into a device, refusing a GPU that is not there."""
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if name == "cuda":
        raise InputError(
            f"torch {torch.__version__} finds no CUDA device", remedy="Use --device cpu."
        )
    return torch.device("cpu")


def seed_torch(seed: int, device: torch.device) -> None:
    """Seed the generators that weight initialisation and dropout on `device` draw from."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)


@contextmanager
def torch_scope(rng: np.random.Generator, device: torch.device, threads: int = 1) -> Iterator[None]:
    """Seed torch and set its threads, and give the caller's settings back afterwards.

    Build and train networks inside it. Torch splits sums by thread, so only the default of one
    thread gives results that do not depend on the machine. Torch's generator is global: two
    threads must not train at once.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []), torch.enable_grad():
            seed_torch(int(rng.integers(2**63)), device)
            yield
    finally:
        torch.set_num_threads(before)
