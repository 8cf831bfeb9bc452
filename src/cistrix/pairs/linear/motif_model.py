"""The motif model: a logistic regression on distance, CpG, oriented motif hits and peaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cistrix.core.ledger import notice
from cistrix.core.progress import stage
from cistrix.dna.batches import Rows
from cistrix.dna.motif import Motif
from cistrix.pairs.context.ctcf import CTCF_MATRICES, CtcfModel
from cistrix.pairs.context.features import PRIOR, PairContext
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.linear.features import COMPOSITION, ORIENTATIONS, composition, motif_terms
from cistrix.pairs.linear.terms import (
    COMPOSITION_TERMS,
    DECAY_TERMS,
    DISTANCE_TERMS,
    Term,
    distance_design,
    fit_terms,
    scaling_of,
    standardise,
    terms_of_motif,
)
from cistrix.pairs.options import PairOptions
from cistrix.stats.logistic import LogisticFit, Vector, calibrating_shift, probability

SCREENED_PER_CLASS = 2000
"""The whole bank is scored on at most this many positives and negatives."""
_FALSE_ENTRY = 0.05
_TERMS_FOR_A_NULL = 30
_CONTACTS_PER_MOTIF = 30
"""Ten separate contacts for each term. With fewer, a motif that marks one locus would pass."""
_EXTRA_MATRIX_PENALTY = 6  # Multiplies the penalty of a kept factor's second and later matrices.
_KEPT_PENALTIES, _CTCF_PENALTIES = (12, 12, 240), (8, 24, 240)
_BASICS = 1 + 2 * len(COMPOSITION)


def _basics(pairs: Pairs) -> Vector:
    """Log distance, then the sum and the difference of the two regions' composition."""
    first, second = composition(pairs).transpose(1, 0, 2)
    return np.column_stack([pairs.log_distances(), first + second, np.abs(first - second)])


def _design(values: Vector, scaling: Vector) -> Vector:
    """The columns of distance and composition, then all the others standardised."""
    scores = standardise(values, scaling)
    distance, sums = scores[:, 0], scores[:, 1 : 1 + len(COMPOSITION)]
    basics = [distance_design(distance), scores[:, 1:_BASICS], sums * distance[:, None]]
    return np.column_stack([*basics, scores[:, _BASICS:]])


def _values(pairs: Pairs, context: PairContext | None, motifs: Sequence[Motif]) -> Vector:
    around = [context.columns(pairs)] if context else []
    return np.column_stack([_basics(pairs), *around, motif_terms(motifs, pairs)])


@dataclass(frozen=True, eq=False)
class MotifScorer:
    """A fitted motif model. ``weights`` and their ``covariance`` start with the intercept."""

    motifs: list[Motif]
    terms: list[Term]
    scaling: Vector
    weights: Vector
    covariance: Vector
    context: PairContext | None = None

    def logits(self, pairs: Pairs, device: str = "cpu") -> Vector:
        values = _values(pairs, self.context, self.motifs)
        return self.weights[0] + (_design(values, self.scaling) * self.weights[1:]).sum(axis=1)

    def shown_motifs(self) -> list[Motif]:
        """The motifs that `drivers` names."""
        ctcf = self.context.ctcf if self.context else None
        return [*([ctcf.motif] if ctcf else []), *self.motifs]

    def drivers(self) -> pd.DataFrame:
        """Each term's weight, in log-odds per standard deviation, the best supported first.

        The terms of distance are given as one slope, across the two middle deviations.
        """
        others = self.terms[len(DISTANCE_TERMS) :]
        contrasts = np.eye(len(self.weights))[len(DISTANCE_TERMS) :]
        below, above = distance_design(np.array([-1.0, 1.0]))
        contrasts[0, 1 : len(DISTANCE_TERMS) + 1] = (above - below) / 2
        weights = contrasts @ self.weights
        around = self.context.terms() if self.context else []
        ids = [CTCF_MATRICES[0] if term.group == PRIOR else "" for term in around]
        ids += [motif.id for motif in self.motifs for _ in ORIENTATIONS]
        table = pd.DataFrame(
            {
                "feature": ["distance", *(term.feature for term in others)],
                "motif_id": [""] * (len(weights) - len(ids)) + ids,
                "form": ["slope", *(term.form for term in others)],
                "entry": ["always"] * (len(weights) - len(ids))
                + [term.group for term in others[len(COMPOSITION_TERMS) :]],
                "weight": weights,
                "z": weights / np.sqrt(np.diag(contrasts @ self.covariance @ contrasts.T)),
            }
        )
        table = table[table["z"].abs() > 1e-3]  # Without coordinates, distance has no weight.
        return table.sort_values("z", key=abs, ascending=False, ignore_index=True)

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        motifs = [{"id": m.id, "name": m.name, "sites": m.sites} for m in self.motifs]
        arrays = {f"motif.{i}": motif.probabilities for i, motif in enumerate(self.motifs)}
        arrays |= {"scaling": self.scaling, "weights": self.weights, "covariance": self.covariance}
        context, more = self.context.state() if self.context else (None, {})
        return {"motifs": motifs, "terms": self.terms, "context": context}, arrays | more

    @classmethod
    def from_state(cls, header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Self:
        motifs = [
            Motif(probabilities=arrays[f"motif.{i}"], **fields)
            for i, fields in enumerate(header["motifs"])
        ]
        terms = [Term(*term) for term in header["terms"]]
        stored = header.get("context")  # Format 1 has none.
        context = PairContext.from_state(stored, arrays) if stored else None
        fitted = arrays["scaling"], arrays["weights"], arrays["covariance"]
        return cls(motifs, terms, *fitted, context)


class MotifTrainer:
    """Fits motif models to subsets of the pairs, scanning with the whole bank only once."""

    def __init__(
        self, pairs: Pairs, bank: Sequence[Motif], options: PairOptions, rng: np.random.Generator
    ) -> None:
        self._pairs, self._max_motifs = pairs, options.max_motifs
        by_id = {motif.id: motif for motif in bank}
        has_prior = options.keeps_ctcf and by_id.keys() >= set(CTCF_MATRICES)
        ctcf = [by_id[name] for name in CTCF_MATRICES] if has_prior else []
        around, self._context = pairs.surroundings, None
        if around is not None and (ctcf or around.peaks):
            self._context = PairContext.for_training(around, CtcfModel.of(ctcf) if ctcf else None)
        wanted = [name for name in options.kept if not (ctcf and name.casefold() == "ctcf")]
        self._kept, kept_terms = _kept(bank, wanted, [] if self._context else ctcf)
        self._terms = [
            *(DISTANCE_TERMS if around is None else DECAY_TERMS),
            *COMPOSITION_TERMS,
            *(self._context.terms() if self._context else []),
            *kept_terms,
        ]
        self._values = _values(pairs, self._context, self._kept)
        self._others = [m for m in bank if options.max_motifs and m not in self._kept]
        classes = [np.flatnonzero(pairs.labels == label) for label in (False, True)]
        drawn = [rng.permutation(rows)[:SCREENED_PER_CLASS] for rows in classes]
        self._sample = np.sort(np.concatenate(drawn))
        if self._others:
            stage(f"Scoring {len(self._others):,} motifs on {len(self._sample):,} pairs")
        self._candidates = motif_terms(self._others, pairs.take(self._sample), rough=True)

    def fit(self, rows: Rows) -> MotifScorer:
        """Screen and fit with the labels of these rows alone."""
        pairs = self._pairs.take(rows)
        terms = list(self._terms)
        added = self._screen(rows, terms)
        terms += [term for motif in added for term in terms_of_motif(motif.name, "screened")]
        values = np.column_stack([self._values[rows], motif_terms(added, pairs)])
        scaling = scaling_of(values)
        design = _design(values, scaling)
        fit = fit_terms(design, terms, pairs.labels, pairs.contact_weights())
        fit.weights[0] += calibrating_shift(fit.logits(design), pairs.labels)
        return MotifScorer(
            self._kept + added, terms, scaling, fit.weights, fit.covariance, self._context
        )

    def _screen(self, rows: Rows, terms: list[Term]) -> list[Motif]:
        """Forward selection: add the motif with the best score test, while that is significant."""
        inside = np.isin(self._sample, rows)
        pairs, values = self._pairs.take(self._sample[inside]), self._values[self._sample[inside]]
        if not self._others or pairs.labels.all() or not pairs.labels.any():
            return []
        counts, candidates = pairs.contact_weights(), self._candidates[inside]
        candidates -= candidates.mean(axis=0)
        threshold = -NormalDist().inv_cdf(_FALSE_ENTRY / (2 * candidates.shape[1]))
        by_motif = candidates.reshape(len(pairs), len(self._others), -1)
        chosen: list[int] = []
        most = min(self._max_motifs, counts[pairs.labels].sum() // _CONTACTS_PER_MOTIF)
        while len(chosen) < most:
            design = _design(values, scaling_of(values))
            fit = fit_terms(design, terms, pairs.labels, counts)
            z = _score_tests(candidates, design, fit, pairs.labels, counts)
            z = z.reshape(len(self._others), -1).max(axis=1)
            z[chosen] = 0
            if z.max() < threshold:
                break
            chosen.append(int(z.argmax()))
            values = np.column_stack([values, by_motif[:, chosen[-1]]])
            terms = [*terms, *terms_of_motif("", "screened")]
        return [self._others[m] for m in chosen]


def _score_tests(
    candidates: NDArray[np.float32],
    design: Vector,
    fit: LogisticFit,
    labels: NDArray[np.bool_],
    counts: Vector,
) -> Vector:
    """Rao's statistic, as an absolute z, for adding each column to the fitted model.

    Pairs share regions, which widens the null. As in genomic control, the median column is
    taken to be null and sets the scale.
    """
    chance = probability(fit.logits(design))
    variance = counts * chance * (1 - chance)
    present = np.column_stack([np.ones(len(design)), design])
    residual = counts * (labels - chance)
    products = np.vstack([residual, present.T * variance]).astype(np.float32) @ candidates
    own = np.einsum("n,nc,nc->c", variance.astype(np.float32), candidates, candidates)
    left = own - (products[1:] * (fit.covariance @ products[1:])).sum(axis=0)
    z = np.abs(products[0]) / np.sqrt(np.maximum(left, 1e-3 * own) + 1e-6)
    widening = np.median(z) / NormalDist().inv_cdf(0.75) if len(z) >= _TERMS_FOR_A_NULL else 1
    return z / max(widening, 1)


def _kept(
    bank: Sequence[Motif], names: Sequence[str], ctcf: Sequence[Motif]
) -> tuple[list[Motif], list[Term]]:
    """The motifs of these names, IDs or IDs without their version, and their terms.

    ``ctcf`` goes before them. Only its strand is known, so only it is expected to be convergent.
    """
    groups = [(list(ctcf), PRIOR, _CTCF_PENALTIES)]
    for wanted in names:
        found = [
            motif
            for motif in bank
            if wanted.casefold()
            in map(str.casefold, (motif.name, motif.id, motif.id.split(".")[0]))
        ]
        if not found:
            notice(f"No motif is called {wanted}, so none is kept under that name.")
        groups.append((found, "kept", _KEPT_PENALTIES))
    motifs: list[Motif] = []
    terms: list[Term] = []
    for found, group, penalties in groups:
        for rank, motif in enumerate(m for m in found if m not in motifs):
            motifs.append(motif)
            factor = _EXTRA_MATRIX_PENALTY if rank else 1
            terms += terms_of_motif(motif.name, group, [factor * p for p in penalties])
    return motifs, terms
