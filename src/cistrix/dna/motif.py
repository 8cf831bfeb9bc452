"""A position probability matrix."""

from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from cistrix.core.display import Displayed

Real = TypeVar("Real", bound=np.floating)

UNIFORM = np.full(4, 0.25)
PSEUDOCOUNT = 0.1
"""Sites drawn from the base frequencies that are added before taking logarithms, as in FIMO."""
FLOOR = 0.001
"""The least probability in a score that is compared with a motif's threshold, as in HOMER."""


def log_odds(
    probabilities: NDArray[Real],
    base_frequencies: NDArray[Real] | float = 0.25,
    *,
    unit: Literal["bits", "nats"],
) -> NDArray[Real]:
    """The logarithm of each probability over its base's frequency. None may be zero."""
    return (np.log2 if unit == "bits" else np.log)(probabilities / base_frequencies)


@dataclass(frozen=True, eq=False)
class Motif(Displayed):
    """A position probability matrix.

    Attributes:
        id: Its identifier, such as MA0139.2.
        name: Its name, usually the factor's.
        probabilities: `(width, 4)` over A, C, G and T; each row sums to one.
    """

    id: str
    name: str
    probabilities: NDArray[np.float64]
    sites: float = 20.0
    """How many sites the matrix was counted from."""
    e_value: float | None = None
    """A discovered motif's corrected p-value, or the E-value in its file. None if untested."""
    threshold: float | None = None
    """The least score of a site, in bits against uniform base frequencies, if one is known."""
    in_vivo: bool = False
    """Whether its database says that it was measured in living cells, as by ChIP-seq."""

    def __repr__(self) -> str:
        return f"<Motif {self.id} {self.name} {self.consensus}>"

    @property
    def width(self) -> int:
        """The number of positions."""
        return len(self.probabilities)

    @property
    def consensus(self) -> str:
        """The `letters` without the N at either end."""
        return self.letters.strip("N") or "N"

    @property
    def letters(self) -> str:
        """Each position in IUPAC: one base, two that hold three quarters of the sites, or N."""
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
        """The same motif, read on the other strand."""
        return replace(self, probabilities=self.probabilities[::-1, ::-1].copy())

    def floored(self) -> "Motif":
        """The motif as `threshold` applies to it: no pseudocount, no probability under 0.001.

        Its scores do not depend on the number of sites, which not every format keeps.
        """
        floored = np.maximum(self.probabilities, FLOOR)
        floored[np.arange(self.width), floored.argmax(axis=1)] -= floored.sum(axis=1) - 1
        return replace(self, probabilities=floored, sites=1e12)

    def information(self, base_frequencies: NDArray[np.float64] = UNIFORM) -> NDArray[np.float64]:
        """Each position's relative entropy to the base frequencies, in bits."""
        bits = log_odds(np.maximum(self.probabilities, 1e-12), base_frequencies, unit="bits")
        return (self.probabilities * bits).sum(axis=1)

    def log_odds(self, base_frequencies: NDArray[np.float64] = UNIFORM) -> NDArray[np.float64]:
        """``(width, 4)`` scores in bits, finite thanks to the pseudocount."""
        counts = self.probabilities * self.sites + PSEUDOCOUNT * base_frequencies
        return log_odds(counts / (self.sites + PSEUDOCOUNT), base_frequencies, unit="bits")


class MotifList(list[Motif], Displayed):
    """A list of motifs, which a notebook shows as logos."""
