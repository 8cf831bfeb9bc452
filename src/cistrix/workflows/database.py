"""Reads the known motifs that a command names, or chooses them by the species."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from cistrix.binding.model import BindingModel
from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.core.runtime import Runtime
from cistrix.dna.assemblies import name_assembly, recognise_assembly
from cistrix.dna.genome import Genome
from cistrix.dna.labelled import Labelled
from cistrix.dna.motif import Motif
from cistrix.dna.repeats import REPEATS
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.motifs.jaspar import load_jaspar
from cistrix.io.motifs.reader import MotifSource, jaspar_group, load_motifs
from cistrix.io.symbols import read_symbols
from cistrix.motifs.known.database import SMALL_DATABASE, MotifDatabase
from cistrix.motifs.known.options import DEFAULT_DATABASE, NamingOptions
from cistrix.motifs.known.species import (
    COLLECTIONS,
    USUAL,
    collection_for_motifs,
    collection_for_peaks,
)


def load_database(
    source: MotifSource,
    genome: GenomeSource | None = None,
    found: Labelled | Sequence[Motif] = (),
    runtime: Runtime = Runtime(),
    naming: NamingOptions = NamingOptions(),
) -> MotifDatabase:
    """For `auto`, JASPAR's collection for the genome's species, or else for what was `found`."""
    assembly = None if genome is None else recognise_assembly(open_genome(genome).lengths)
    if is_auto(source):
        collection = assembly.species.collection if assembly else _collection_of(found, runtime)
        if collection != USUAL:
            reason = f"the genome is {assembly.name}" if assembly else "they fit far best"
            notice(f"Known motifs are JASPAR's {collection}, since {reason}; see --database.")
        source = f"jaspar:{collection}"
    motifs, group = load_motifs(source), jaspar_group(source)
    if not motifs:
        raise InputError("the database holds no motif")
    possible = tuple(REPEATS) if group in (None, "all", USUAL) else ()
    database = MotifDatabase(
        motifs,
        load_jaspar() if len(motifs) < SMALL_DATABASE else [],
        group and f"jaspar:{group}",
        assembly.name if assembly else None,
        assembly.species.repeats if assembly else possible,
    )
    return _with_sample(database, naming) if naming.changed() else database


def _with_sample(database: MotifDatabase, naming: NamingOptions) -> MotifDatabase:
    """With the factor and the expressed genes, each refused if it could decide no name."""
    known = {symbol.upper(): symbol for each in database.symbols for symbol in each}
    factor = None if naming.factor is None else naming.factor.strip().upper()
    if factor is not None and factor not in known:
        close = sorted(s for s in known if factor and s.startswith(factor))[:5]
        close = close or get_close_matches(factor, known, 5)
        raise InputError(
            f"the database has no motif of --factor {naming.factor}",
            remedy="Give its gene symbol, or leave the option out."
            + f" The closest are {', '.join(known[s] for s in close)}." * bool(close),
        )
    if naming.expressed is None:
        return replace(database, factor=factor)
    expressed = known.keys() & map(str.upper, read_symbols(naming.expressed))
    if not expressed:
        raise InputError(
            "none of these genes is a factor of the database",
            path=naming.expressed,
            remedy=f"List gene symbols, such as {database.symbols[0][0]}, one to a line.",
        )
    expressed |= {factor} if factor else set()
    count(len(known) - len(expressed), "factors of the database are not expressed, so not named")
    return replace(database, factor=factor, expressed=frozenset(expressed))


def model_database(model: BindingModel, source: MotifSource) -> MotifDatabase:
    """For `auto`, the known motifs that the model was trained with."""
    return load_database(model.database if is_auto(source) else source)


def check_assembly(model: BindingModel, genome: Genome) -> None:
    """Give notice if the genome is another assembly than the model was trained on."""
    assembly = name_assembly(genome.lengths)
    if assembly and model.assembly and assembly != model.assembly:
        notice(f"The model was trained on {model.assembly}, and this genome is {assembly}.")


def is_auto(source: MotifSource) -> bool:
    return isinstance(source, str) and source == DEFAULT_DATABASE


def _collection_of(found: Labelled | Sequence[Motif], runtime: Runtime) -> str:
    if not len(found):
        return USUAL
    collections = {name: load_jaspar(name) for name in COLLECTIONS}
    if isinstance(found, Labelled):
        return collection_for_peaks(found, collections, runtime.rng("species"))
    return collection_for_motifs(found, collections)
