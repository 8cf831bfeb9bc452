"""Which motifs' sites the important bases of a sequence spell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from cistrix.dna.motif import Motif
from cistrix.motifs.sites import LEAST_BITS

_VAGUE_BITS = 0.3
"""Positions with less information are cut from a motif's ends."""
_LEAST_COSINE = 0.8
"""Between the letters of a motif's logo and those of the importance under it, with its favour."""
_LEAST_IMPORTANCE, _LEAST_SHARE = 0.5, 0.15
"""A site's bases must add up to this many units, and its fit to this share of the best site's."""


class NamedSite(NamedTuple):
    """The bases from ``start`` up to ``stop`` of a sequence, and the family whose site they are."""

    start: int
    stop: int
    name: str


class SiteNamer:
    """Names the sites that a model relies on, after the motifs whose logos fit them best."""

    def __init__(self, motifs: Sequence[Motif], names: Sequence[str], favour: ArrayLike) -> None:
        """Each motif's fit is multiplied by its ``favour``: above one, it may fit less well."""
        self._names, self._favour = names, np.repeat(favour, 2)
        cores = [_core(motif) for motif in motifs]
        self._widths = np.repeat([core.shape[1] for core in cores], 2).astype(np.int64)
        self._bank = np.zeros((3, len(self._widths), self._widths.max(initial=1), 4), np.float32)
        for m, core in enumerate(cores):
            self._bank[:, 2 * m, : core.shape[1]] = core
            self._bank[:, 2 * m + 1, : core.shape[1]] = core[:, ::-1, ::-1]

    def sites(self, codes: NDArray[np.uint8], importance: NDArray[np.floating]) -> list[NamedSite]:
        """From left to right. No two share more than a quarter of either's bases."""
        widest = self._bank.shape[2]
        scores, logos, inside = self._bank.reshape(3, len(self._widths), 4 * widest)

        def windows(values: NDArray[np.floating]) -> NDArray[np.float32]:
            padded = np.pad(values.astype(np.float32).ravel(), (0, 4 * widest - 1))
            return sliding_window_view(padded, 4 * widest)[::4]

        bases = (codes[:, None] == np.arange(4)).astype(np.float32)
        letters = windows(bases * importance[:, None])
        fit = letters @ logos.T * self._favour
        is_site = windows(bases) @ scores.T >= LEAST_BITS
        is_site &= np.arange(len(codes))[:, None] + self._widths <= len(codes)
        is_site &= letters @ inside.T >= _LEAST_IMPORTANCE
        is_site &= fit >= _LEAST_COSINE * np.sqrt(np.square(letters) @ inside.T)
        fit = np.where(is_site, fit, 0)
        starts, motifs = np.nonzero(fit > _LEAST_SHARE * fit.max(initial=0))
        left, widths, sites = fit[starts, motifs], self._widths[motifs], []
        for best in np.argsort(-left, kind="stable").tolist():
            if left[best]:
                start, stop = int(starts[best]), int(starts[best] + widths[best])
                sites.append(NamedSite(start, stop, self._names[motifs[best] // 2]))
                near = slice(*np.searchsorted(starts, [start - widest, stop]))
                shared = np.minimum(starts[near] + widths[near], stop) - starts[near].clip(start)
                left[near][4 * shared > widths[near].clip(max=stop - start)] = 0
        return sorted(sites)


def _core(motif: Motif) -> NDArray[np.float64]:
    """``(3, width, 4)``: the scores in bits, the logo scaled to a length of one, and ones."""
    bits = motif.information()
    first, last = np.flatnonzero(bits >= min(_VAGUE_BITS, bits.max()))[[0, -1]]
    logo = (motif.probabilities * bits[:, None])[first : last + 1]
    scores = motif.floored().log_odds()[first : last + 1]
    return np.stack([scores, logo / max(float(np.linalg.norm(logo)), 1e-9), np.ones_like(logo)])
