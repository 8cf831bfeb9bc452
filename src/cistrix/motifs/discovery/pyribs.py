"""The parts of pyribs that the search uses, loaded without those that it does not."""

import sys

from cistrix.core.imports import as_if_absent

with as_if_absent("numba"):
    from numpy_groupies import aggregate_np
with as_if_absent("torch"):
    from ribs.archives import GridArchive
    from ribs.emitters import EmitterBase, IsoLineEmitter
    from ribs.schedulers import Scheduler

__all__ = ["EmitterBase", "GridArchive", "IsoLineEmitter", "Scheduler"]

# pyribs takes the Numba form of this function, which compiles for seconds to group 32 numbers.
vars(sys.modules[GridArchive.__module__])["aggregate"] = aggregate_np
