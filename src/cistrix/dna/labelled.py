"""Sequences that are bound or not."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cistrix.core.errors import InputError
from cistrix.dna.sequences import Sequences

BackgroundKind = Literal["genomic", "shuffled", "given", "labelled", "promoter"]


@dataclass(frozen=True, eq=False)
class Labelled:
    """Sequences with boolean labels.

    Attributes:
        sequences: The rows of both classes.
        labels: Whether each is bound.
        origin: Equal for rows that were made from one another, as a peak and its shuffles are.
        background: Where the unbound rows came from.
        centred: False for broad regions without a summit, whose sites may lie anywhere.
        genome_terms: Each row's soft-masked share, and the GC and CpG around it, if known.
        spare: Marks further background rows, which are learned from but never scored.
        groups: The related group of each row, once that has been worked out.
        input_rows: The place of each row in the user's input; -1 for a background that was added.
        upstream: The bases before the start site or summit, if that is not the windows' middle.
        target: The name of a quantity that was measured for each row, if there is one.
        values: Its values. The labels then mark the upper half, which splits spread evenly.
    """

    sequences: Sequences
    labels: NDArray[np.bool_]
    origin: NDArray[np.int64]
    background: BackgroundKind = "labelled"
    centred: bool = True
    genome_terms: NDArray[np.float64] | None = None
    spare: NDArray[np.bool_] | None = None
    groups: NDArray[np.int64] | None = None
    upstream: int | None = None
    input_rows: NDArray[np.int64] | None = None
    target: str | None = None
    values: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, sequences: Sequences, labels: ArrayLike) -> Self:
        """Rows that were labelled elsewhere, as true and false, 1 and 0, or 1 and -1."""
        values = np.asarray(labels)
        if values.shape != (len(sequences),):
            raise InputError(
                f"labels of shape {values.shape} do not fit {len(sequences)} sequences"
            )
        found = set(values.tolist())
        if not (found <= {1, 0} or found <= {1, -1}):
            shown = ", ".join(sorted(map(repr, found))[:4])
            remedy = "Labels are 1 and 0, 1 and -1, or true and false."
            raise InputError(f"the labels hold {shown}", remedy=remedy)
        return cls(sequences, values == 1, np.arange(len(sequences)))

    @classmethod
    def measured(cls, sequences: Sequences, values: ArrayLike, target: str = "activity") -> Self:
        """Rows with the values of a measured quantity, which is called `target`."""
        values = np.asarray(values, np.float64)
        if values.shape != (len(sequences),):
            raise InputError(
                f"values of shape {values.shape} do not fit {len(sequences)} sequences"
            )
        if not np.isfinite(values).all():
            raise InputError(f"{target} is missing or infinite in some rows")
        if len(np.unique(values)) < 2:
            raise InputError(f"{target} has the same value in every row")
        upper = np.zeros(len(values), bool)
        upper[np.argsort(values, kind="stable")[len(values) // 2 :]] = True
        return cls(sequences, upper, np.arange(len(values)), target=target, values=values)

    @classmethod
    def from_classes(cls, peaks: Sequences, others: Sequences, background: BackgroundKind) -> Self:
        """Peaks, then their background. Shuffle ``i`` must come from peak ``i % len(peaks)``."""
        rows = np.arange(len(peaks) + len(others))
        origin = rows % len(peaks) if background == "shuffled" else rows
        return cls(Sequences.concatenate([peaks, others]), rows < len(peaks), origin, background)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        if self.target is not None:
            return f"<{len(self):,} sequences with their {self.target}>"
        return f"<{len(self):,} sequences, {self.labels.sum():,} bound; {self.background}>"

    @property
    def positives(self) -> Sequences:
        """The bound sequences."""
        return self.sequences.take(self.labels)

    @property
    def negatives(self) -> Sequences:
        """The unbound sequences."""
        return self.sequences.take(~self.labels)

    @property
    def matched(self) -> "Labelled":
        """Without the spare rows, and so with one background row for each peak."""
        return self if self.spare is None else replace(self.take(~self.spare), spare=None)

    @property
    def weights(self) -> NDArray[np.float64]:
        """Of the rows in a fit. The unbound ones share the weight of those that are not spare."""
        if self.spare is None:
            return np.ones(len(self))
        return np.where(self.labels, 1, 1 - self.spare.sum() / max((~self.labels).sum(), 1))

    @property
    def stranded(self) -> bool:
        """Whether the windows of the bound rows were turned by a strand."""
        places = self.sequences.intervals
        turned = places is not None and bool(places.turned[self.labels].any())
        return turned or self.upstream is not None

    @property
    def flanks(self) -> tuple[int, int] | None:
        """The bases upstream and downstream, if the windows were given by their two sides."""
        if self.upstream is None:
            return None
        return self.upstream, int(self.sequences.lengths[self.labels].max()) - self.upstream

    @property
    def middle(self) -> float:
        """Where the windows' middle lies, in bases after the start site or summit."""
        if self.upstream is None:
            return 0.0
        return float(self.sequences.lengths[self.labels].max() - 1) / 2 - self.upstream

    @property
    def against_shuffles(self) -> bool:
        """Whether most unbound rows are shuffles of the bound ones, whoever made them."""
        made = np.isin(self.origin[~self.labels], self.origin[self.labels])
        return self.background == "shuffled" or bool(2 * made.sum() > len(made))

    def take(self, rows: ArrayLike) -> "Labelled":
        """The rows chosen by indices or a mask."""
        rows = np.asarray(rows)
        names = ("labels", "origin", "genome_terms", "spare", "groups", "input_rows", "values")
        columns = {name: getattr(self, name) for name in names}
        taken = {name: values[rows] for name, values in columns.items() if values is not None}
        return replace(self, sequences=self.sequences.take(rows), **taken)
