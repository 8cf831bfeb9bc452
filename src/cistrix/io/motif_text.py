"""Motifs as MEME, JASPAR, HOMER or TRANSFAC text."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from cistrix.dna.motif import UNIFORM, Motif
from cistrix.io.formats import MotifFormat

_MEME_PREAMBLE = """MEME version 4

ALPHABET= ACGT

strands: + -

Background letter frequencies
A 0.25 C 0.25 G 0.25 T 0.25

"""
HOMER_P_VALUE = 1e-4
"""HOMER needs a threshold. A motif without one gets the score that has this p-value."""


def motif_text(motifs: Iterable[Motif], format: MotifFormat = "meme") -> str:
    """A whole file of these motifs."""
    lines = (f"{line}\n" for motif in motifs for line in _WRITERS[format](motif))
    return _MEME_PREAMBLE * (format == "meme") + "".join(lines)


def bounded_e_value(e_value: float) -> float:
    """Neither 0 nor infinite, as E-values beyond the range of a float would be."""
    return min(max(e_value, 1e-300), 1e300)


def _names(motif: Motif) -> list[str]:
    """The ID, then the name if it is another."""
    words = ("_".join(text.split()) for text in (motif.id, motif.name))
    return [word for word in dict.fromkeys(words) if word] or ["motif"]


def _count(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def _meme(motif: Motif) -> Iterator[str]:
    yield f"MOTIF {' '.join(_names(motif))}"
    evidence = f"nsites= {max(1, round(motif.sites))}"
    if motif.e_value is not None:
        evidence += f" E= {bounded_e_value(motif.e_value):.3g}"
    if motif.threshold is not None:
        evidence += f" threshold= {motif.threshold:.6f}"
    yield f"letter-probability matrix: alength= 4 w= {motif.width} {evidence}"
    for row in motif.probabilities:
        yield " ".join(f"{value:.6f}" for value in row)
    yield ""


def _jaspar(motif: Motif) -> Iterator[str]:
    yield ">" + "\t".join(_names(motif))
    for base, row in zip("ACGT", motif.probabilities.T * motif.sites, strict=True):
        yield f"{base}  [ {' '.join(f'{_count(value):>7}' for value in row)} ]"


def _homer(motif: Motif) -> Iterator[str]:
    """The title's fields are consensus, name, threshold, ln p, an unused 0, and free text."""
    floored = motif.floored()
    bits = _chance_threshold(floored) if motif.threshold is None else motif.threshold
    title = f">{motif.letters}\t{'/'.join(reversed(_names(motif)))}\t{bits * math.log(2):.6f}"
    if motif.e_value is not None:
        e_value = bounded_e_value(motif.e_value)
        title += f"\t{math.log(min(e_value, 1)):.6f}\t0\tE:{e_value:.3g}"
    yield title
    for row in floored.probabilities:
        yield "\t".join(f"{value:.6f}" for value in row)


def _chance_threshold(motif: Motif) -> float:
    """In bits. A motif too short to reach the p-value keeps its best sites."""
    from cistrix.kernels.scan import loss_distribution

    scores = motif.log_odds()
    best = scores.max(axis=1, keepdims=True)
    losses = np.rint((best - scores) * 100).astype(np.int32)
    passing = loss_distribution(losses, UNIFORM, HOMER_P_VALUE)
    # Midway between the worst score that passes and the best that fails, so rounding moves neither.
    loss = (np.searchsorted(passing, passing[-1]) + len(passing)) / 200 if len(passing) else 0.05
    return float(best.sum() - loss)


def _transfac(motif: Motif) -> Iterator[str]:
    names = _names(motif)
    yield from (f"AC  {names[0]}", "XX", f"ID  {names[-1]}", "XX")
    yield "P0" + "".join(f"  {base:>9}" for base in "ACGT")
    rows = zip(motif.probabilities * motif.sites, motif.letters, strict=True)
    for position, (row, letter) in enumerate(rows, start=1):
        yield f"{position:02d}" + "".join(f"  {_count(value):>9}" for value in row) + f"  {letter}"
    yield from ("XX", "//")


_WRITERS = {"meme": _meme, "jaspar": _jaspar, "homer": _homer, "transfac": _transfac}
