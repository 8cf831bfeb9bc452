"""The settings of the ensemble.

One set of values serves all data of a kind, and was chosen by cross-validation. Users do not change
them; the ablation benchmark and the tests do.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cistrix.learn.schedule import Schedule


@dataclass(frozen=True, kw_only=True)
class MemberRecipe:
    """The shape and the training of each network."""

    widths: tuple[int, ...] = (25, 17)
    """The odd filter widths that the networks take in turn; none leaves the networks out."""
    motif_filters: int = 32
    """The filters that start from known motifs."""
    word_filters: int = 32
    """Those that start from enriched words."""
    free_filters: int = 0
    """Those that start from noise, and take steps of their own size."""
    free_width: int = 9
    """Their odd width. Wider ones learn too slowly."""
    seed_norm: float = 1.5
    """The Euclidean norm of a filter when training starts."""
    parts: int = 3
    """The odd number of parts that a sequence is cut into. A filter has a best hit in each."""
    jitter: float = 0
    """The most by which training moves the cuts between parts, as a share of a part."""
    context_layers: int = 0
    """The convolutions along the parts."""
    channels: int = 48
    """The outputs of each."""
    hidden: int = 64
    """The hidden units."""
    dropout: float = 0.3
    """The share of filter outputs that training hides."""
    epochs: int = 10
    """The most passes over a fold's rows."""
    rows_seen: int = 600_000
    """A large set gets the passes that come to about this many rows, but at least two."""
    batch: int = 128
    """The rows of a step."""
    rate: float = 0.01
    """The highest learning rate."""
    weight_decay: float = 0.3
    """AdamW's weight decay."""
    undecayed: tuple[str, ...] = ("strands",)
    """The weights that it spares."""
    muon: Mapping[str, float] = field(default_factory=dict)
    """The weights that take Muon's steps, each with their size as a multiple of `rate`."""

    def schedule(self, rows: int) -> Schedule:
        return Schedule(
            epochs=min(self.epochs, max(2, round(self.rows_seen / rows))),
            batch=self.batch,
            rate=self.rate,
            weight_decay=self.weight_decay,
            decoupled=True,
            anneal=True,
        )


@dataclass(frozen=True, kw_only=True)
class EnsembleRecipe:
    """The defaults are those for bound and unbound sequences.

    A part's variance is the prior variance of its share of the log-odds or, for a quantity, a
    multiple of the variance of the noise. None or zero leaves the part out.
    """

    word_length: int = 10
    """The span of a gapped k-mer."""
    word_variances: Mapping[int, float] = field(default_factory=lambda: {6: 1.5, 8: 0.5, 10: 3.0})
    """Of the gapped k-mers wherever they lie, by the number of bases that are not gaps."""
    central_length: int = 6
    """The span of a gapped k-mer that is tied to its position."""
    central_variances: Mapping[int, float] = field(default_factory=lambda: {4: 0.3})
    """Of those, likewise."""
    central_spread: float = 12.0
    """The standard deviation, in bases, of the bell that weighs positions around the centre."""
    strand_length: int = 6
    """The span of a gapped k-mer that may differ from its reverse complement."""
    strand_variances: Mapping[int, float] = field(default_factory=lambda: {2: 0.005, 4: 0.01})
    """Of those differences. Like the next, they are tried only for a quantity."""
    position_length: int = 4
    """The span of a gapped k-mer whose worth changes smoothly along the sequence."""
    position_variances: Mapping[int, float] = field(default_factory=lambda: {1: 0.005, 3: 0.005})
    """Of those changes."""
    motif_variance: float = 0.7
    """Of the known motifs' best hits."""
    discovered_variance: float = 0.1
    """Of those of motifs discovered in the training rows. More makes the model overconfident."""
    fourier_features: int = 256
    """The random Fourier features of base composition."""
    composition_variance: float = 0.35
    """Of those features."""
    folds: int = 5
    """The folds of cross-validation; each trains one network."""
    blend_rows: int = 4000
    """The machine is tried on as many folds as hold this many rows."""
    networks: MemberRecipe = MemberRecipe()


QUANTITY_RECIPE = EnsembleRecipe(
    word_length=8,
    word_variances={4: 0.1, 6: 0.3, 8: 0.1},
    central_variances={},
    motif_variance=0.3,
    composition_variance=0.1,
    networks=MemberRecipe(
        widths=(19, 15),
        motif_filters=40,
        word_filters=16,
        free_filters=40,
        parts=21,
        jitter=0.5,
        context_layers=3,
        dropout=0.05,
        epochs=5,
        weight_decay=0.15,
        undecayed=("bias", "strands", "places", "context_places"),
        muon={"free_filters": 4, "context0": 1.5, "context1": 1.5, "context2": 1.5, "hidden": 1.5},
    ),
)
"""For a measured quantity, which depends on many sites and on how they are arranged."""
