"""Reads the files that the pair commands name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cistrix.core.errors import InputError
from cistrix.core.ledger import notice
from cistrix.core.options import flag
from cistrix.core.progress import stage
from cistrix.dna.assemblies import recognise_assembly
from cistrix.dna.genome import Genome
from cistrix.dna.motif import Motif
from cistrix.dna.regions import Regions
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.reader import MotifSource, load_motifs
from cistrix.io.rows import read_rows
from cistrix.io.tables.pairs import PairTable, read_labels, read_pair_table
from cistrix.io.text import FilePath, excerpt, source_path
from cistrix.pairs.context.ctcf import CTCF_MATRICES
from cistrix.pairs.context.peaks import RankedPeaks
from cistrix.pairs.data.build import training_pairs
from cistrix.pairs.data.pairs import Pairs
from cistrix.pairs.data.regions import PairSequences, SequenceStore
from cistrix.pairs.options import PairOptions
from cistrix.workflows.database import is_auto, load_database
from cistrix.workflows.load import stream_sequences

PairSource: TypeAlias = FilePath | pd.DataFrame | tuple[Any, ...]
"""A table of pairs, or a tuple: first sequences, second sequences and, to train, labels."""
PeakSource: TypeAlias = FilePath | pd.DataFrame
PeakSources: TypeAlias = Mapping[str, PeakSource] | Sequence[str] | None
"""Peaks by name: a dictionary, or strings of the form NAME=FILE."""

_OF_NETWORKS = ("epochs", "patience", "batch", "learning_rate")
_OF_MOTIF_MODEL = ("keep", "max_motifs")


def read_pairs(
    source: PairSource,
    genome: GenomeSource | None,
    options: PairOptions,
    columns: str | None = None,
) -> tuple[PairTable | PairSequences, Genome | None]:
    """The pairs as they were given, and the genome if they need it."""
    parts = source if isinstance(source, tuple) else (source,)
    if not 1 <= len(parts) <= 3:
        raise InputError("give a table of pairs, or two files of sequences and one of labels")
    if columns and len(parts) > 1:
        raise InputError("--columns applies to a table of pairs, and these are sequences")
    given = (
        read_pair_table(parts[0], columns) if len(parts) == 1 else _read_sequences(parts, options)
    )
    return given, None if genome is None else open_genome(genome)


def read_peaks(source: PeakSource, columns: str | None = None) -> RankedPeaks:
    """One experiment's peaks, ranked by their signal."""
    rows = read_rows(source, columns)
    if not isinstance(rows.content, Regions):
        raise InputError("these are sequences, but peaks need coordinates", path=rows.path)
    return RankedPeaks.of(rows.content)


def read_named_peaks(
    sources: PeakSources, needed: Sequence[str] | None = None
) -> dict[str, RankedPeaks]:
    """The files of --peaks by name. If a model has ``needed`` some, they must be just those."""
    named: dict[str, PeakSource] = {}
    spelled = {name.casefold(): name for name in needed or ()}
    listed = [sources] if isinstance(sources, str) else sources or ()
    for name, source in listed.items() if isinstance(listed, Mapping) else map(_split, listed):
        if (name := spelled.setdefault(name.casefold(), name)) in named:
            raise InputError(f"--peaks gives {name} twice", remedy="Give each file its own name.")
        named[name] = source
    if needed is not None and set(needed) != named.keys():
        missing = [name for name in needed if name not in named]
        extra = ", ".join(name for name in named if name not in needed)
        usage = " ".join(f"--peaks {name}=FILE" for name in needed)
        raise InputError(
            f"the model needs the cell type's {' and '.join(missing)} peaks"
            if missing
            else f"the model was not trained with {extra} peaks",
            remedy=f"Give {usage}" if needed else "Omit --peaks, or train a model with them.",
        )
    return {name: read_peaks(named[name]) for name in needed or named}


def _split(option: str) -> tuple[str, PeakSource]:
    name, _, path = os.fspath(option).partition("=")
    if not name.strip() or not path:
        raise InputError(
            f"--peaks takes NAME=FILE, not {excerpt(os.fspath(option))}",
            remedy="Name each file by its assay, as in --peaks CTCF=ctcf.narrowPeak",
        )
    return name.strip(), os.path.expanduser(path)  # noqa: PTH111


def _read_sequences(parts: tuple[Any, ...], options: PairOptions) -> PairSequences:
    labels = [read_labels(part) for part in parts[2:]]
    store, forward = SequenceStore(), options.model == "motif"
    sides = [store.add(stream_sequences(p), source_path(p), forward=forward) for p in parts[:2]]
    sizes = [len(side.names) for side in sides] + [len(each) for each in labels]
    if len(set(sizes)) > 1:
        roles = ("the first sequences", "the second sequences", "the labels")
        told = zip(parts, roles, sizes, strict=False)
        raise InputError(
            "the files differ in length: "
            + ", ".join(f"{size:,} in {source_path(part) or role}" for part, role, size in told),
            remedy="Each needs one record per pair, in the same order.",
        )
    return PairSequences(store, sides, labels[0] if labels else None)


def load_training_pairs(
    source: PairSource,
    genome: GenomeSource | None,
    options: PairOptions,
    rng: np.random.Generator,
    columns: str | None = None,
    peaks: PeakSources = None,
) -> Pairs:
    """Read labelled pairs, or loops that are then given negatives."""
    if peaks and options.model != "motif":
        raise InputError("--peaks applies to --model motif alone")
    for name in options.changed():
        if name in (_OF_NETWORKS if options.model == "motif" else _OF_MOTIF_MODEL):
            remedy = "Leave it out, or choose another --model."
            raise InputError(
                f"{flag(name)} has no effect on --model {options.model}", remedy=remedy
            )
    named = read_named_peaks(peaks)
    pairs = training_pairs(*read_pairs(source, genome, options, columns), options, rng, named)
    first, second = pairs.windows
    stage(
        f"{len(pairs):,} pairs, {pairs.labels.mean():.1%} positive, "
        f"in windows of {first:,} and {second:,} bp"
    )
    return pairs


def load_bank(
    motifs: MotifSource, genome: GenomeSource | None, options: PairOptions
) -> list[Motif]:
    """The motifs that the motif model may use, with JASPAR's own CTCF if its prior applies."""
    if options.model != "motif":
        if not is_auto(motifs):
            raise InputError("--motifs applies to --model motif alone")
        return []
    bank = load_database(motifs, genome).motifs if is_auto(motifs) else load_motifs(motifs)
    if not options.keeps_ctcf:
        return bank
    others = [motif for motif in bank if motif.id not in CTCF_MATRICES]
    assembly = None if genome is None else recognise_assembly(open_genome(genome).lengths)
    if assembly and assembly.species.collection != "vertebrates":
        notice(
            f"The prior of convergent CTCF sites is for vertebrates, so not for {assembly.name}."
        )
        return others
    return others + load_motifs("jaspar:" + ",".join(CTCF_MATRICES))
