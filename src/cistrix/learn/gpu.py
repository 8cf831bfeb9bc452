"""Whether a job runs on a GPU, answered without importing torch where there can be none."""

import ctypes
import sys

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def takes_gpu(device: str) -> bool:
    """For "auto", "cpu" or "cuda". A GPU that is asked for and not there is refused."""
    if device == "cpu" or (device == "auto" and not _has_driver()):
        return False
    from cistrix.learn.device import resolve_device

    return resolve_device(device).type == "cuda"


def _has_driver() -> bool:
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True
