"""A position probability matrix."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

UNIFORM = np.full(4, 0.25)
PSEUDOCOUNT = 0.1
"""Sites drawn from the base frequencies that are added before taking logarithms, as in FIMO."""


@dataclass(frozen=True, eq=False)
class Motif:
    """``probabilities`` is ``(width, 4)`` over A, C, G and T, and each row sums to one."""

    id: str
    name: str
    probabilities: NDArray[np.float64]
    sites: float = 20.0
    """How many sites the matrix was counted from."""
    e_value: float = 0.0
    """For MEME files: a discovered motif's corrected p-value, and else 0, as is their custom."""

    def __repr__(self) -> str:
        return f"<Motif {self.id} {self.name} {self.consensus}>"

    @property
    def width(self) -> int:
        return len(self.probabilities)

    @property
    def consensus(self) -> str:
        """IUPAC letters: one base, two that hold three quarters of the sites, or N."""
        two = {"AC": "M", "AG": "R", "AT": "W", "CG": "S", "CT": "Y", "GT": "K"}
        letters = []
        for row in self.probabilities:
            first, second = np.argsort(-row, kind="stable")[:2]
            if row[first] > 0.5 and row[first] > 2 * row[second]:
                letters.append("ACGT"[first])
            elif row[first] + row[second] > 0.75:
                letters.append(two["ACGT"[min(first, second)] + "ACGT"[max(first, second)]])
            else:
                letters.append("N")
        return "".join(letters)

    def reverse_complement(self) -> "Motif":
        return replace(self, probabilities=self.probabilities[::-1, ::-1].copy())

    def information(self, base_frequencies: NDArray[np.float64] = UNIFORM) -> NDArray[np.float64]:
        """Each position's relative entropy to the base frequencies, in bits."""
        ratios = np.maximum(self.probabilities, 1e-12) / base_frequencies
        return (self.probabilities * np.log2(ratios)).sum(axis=1)

    def log_odds(self, base_frequencies: NDArray[np.float64] = UNIFORM) -> NDArray[np.float64]:
        """``(width, 4)`` scores in bits, finite thanks to the pseudocount."""
        counts = self.probabilities * self.sites + PSEUDOCOUNT * base_frequencies
        return np.log2(counts / (self.sites + PSEUDOCOUNT) / base_frequencies)
