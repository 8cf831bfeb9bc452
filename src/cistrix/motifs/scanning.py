"""Every site of some motifs in some sequences, under a p-value."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import Context
from functools import partial
from itertools import islice
from operator import call
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import logger, notice
from cistrix.core.progress import track
from cistrix.core.runtime import Runtime
from cistrix.core.threads import map_threads, thread_count
from cistrix.dna.hits import Hits
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.io.genome import GenomeSource
from cistrix.io.hit_writer import HitColumns, HitRows
from cistrix.io.inputs import SequenceSource, stream_sequences
from cistrix.io.motif_options import HitFormat
from cistrix.io.motif_reader import MotifSource, load_motifs
from cistrix.io.output import open_output, refuse_overwriting
from cistrix.io.sources import source_path
from cistrix.io.text import FilePath
from cistrix.motifs.known_options import ScanOptions
from cistrix.motifs.scanner import Scanner

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_BLOCKS_PER_ROUND = 32
_BASES_PER_COUNT = 2**20


def scan(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    options: ScanOptions = ScanOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Find every site, on both strands, whose score has at most the given p-value.

    The columns are `motif_id, motif_name, sequence, start, end, strand, score, p_value, matched`,
    and the rows follow the input, then the start. Coordinates are 0-based and half-open, on the
    chromosome if the input is regions. Scores are in bits, and `matched` reads along the motif.
    For more hits than memory holds, use `write_scan`.
    """
    runtime.apply()
    loaded = load_motifs(motifs)
    columns = HitColumns(loaded)
    parts: list[list[NDArray[Any]]] = []
    _scan_blocks(loaded, sequences, genome, options, columns, parts.extend)
    return columns.table(parts)


def write_scan(
    motifs: MotifSource,
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: FilePath | None = None,
    format: HitFormat = "tsv",
    options: ScanOptions = ScanOptions(),
    runtime: Runtime = Runtime(),
) -> None:
    """Stream the rows of `scan` to a file, or to standard output, as TSV or BED6."""
    runtime.apply()
    if format not in get_args(HitFormat):
        raise InputError(f"the format must be tsv or bed, not {format!r}")
    refuse_overwriting([output], [motifs, sequences, genome])
    loaded = load_motifs(motifs)
    rows = HitRows(loaded, format)
    with open_output(output) as stream:
        stream.flush()
        header = [rows.header]  # Held back, so that input refused at once leaves no output.

        def write(texts: list[memoryview]) -> None:
            stream.buffer.writelines([*header, *texts])
            header.clear()

        _scan_blocks(loaded, sequences, genome, options, rows, write)


def _scan_blocks(
    motifs: Sequence[Motif],
    source: SequenceSource,
    genome: GenomeSource | None,
    options: ScanOptions,
    convert: Callable[[Sequences, Hits], T],
    deliver: Callable[[list[T]], None],
) -> None:
    """Convert the hits of each block, and deliver them in order, at least once.

    Blocks go to the threads in rounds. Delivering one round is a task of the next, so that the
    scan goes on while a thread waits for the disk.
    """
    if options.base_frequencies == "input":
        frequencies = _count_frequencies(source, genome)
    else:
        frequencies = np.array(options.given_frequencies())
    scanner = Scanner(motifs, options.p_value, frequencies)
    if scanner.unreachable:
        names = (" ".join(dict.fromkeys([m.id, m.name])) for m in scanner.unreachable)
        notice(
            f"Too short ever to reach p = {options.p_value:g}, so without hits "
            f"({len(scanner.unreachable):,} of {len(motifs):,} motifs): {', '.join(names)}"
        )

    def scan_block(batch: Sequences, low: int, high: int) -> T:
        return convert(batch, scanner.hits(batch, low, high))

    done: list[T] = []
    rounds = _rounds(stream_sequences(source, genome=genome), scanner.block)
    for blocks in track(rounds, "Scanning"):
        tasks: list[Callable[[], Any]] = [partial(deliver, done)] if done else []
        tasks += [partial(scan_block, *block) for block in blocks]
        done = map_threads(call, tasks)[-len(blocks) :]
    deliver(done)


def _rounds(batches: Iterator[Sequences], most: int) -> Iterator[list[tuple[Sequences, int, int]]]:
    """Cut each batch into equal blocks of at most `most` bases, a few for each thread at a time."""
    threads = thread_count()
    for batch in batches:
        size = len(batch.codes)
        parts = -(-size // most)
        parts += -parts % threads if parts > 1 else 0
        blocks = ((batch, size * k // parts, size * (k + 1) // parts) for k in range(parts))
        while some := list(islice(blocks, max(_BLOCKS_PER_ROUND, 4 * threads))):
            yield some


def _count_frequencies(source: SequenceSource, genome: GenomeSource | None) -> NDArray[np.float64]:
    """The shares of A, C, G and T on both strands, from a first pass over the input."""
    path = source_path(source)
    if isinstance(source, Iterator) or (path and path.exists() and not path.is_file()):
        raise InputError(
            "counting the base frequencies needs a second pass, which a stream does not allow",
            path=path,
            remedy="Save the sequences as a file, or give the four frequencies.",
        )
    counts = np.ones(4)

    def count() -> None:
        for batch in stream_sequences(source, genome=genome):
            for low in range(0, len(batch.codes), _BASES_PER_COUNT):
                counts[:] += np.bincount(batch.codes[low : low + _BASES_PER_COUNT], minlength=5)[:4]

    # The second pass reports the same dropped rows, so this one runs unheard and unrecorded.
    was_disabled, logger.disabled = logger.disabled, True
    try:
        Context().run(count)
    finally:
        logger.disabled = was_disabled
    frequencies = (counts + counts[::-1]) / (2 * counts.sum())
    notice(f"Base frequencies of the input: {','.join(f'{share:.4f}' for share in frequencies)}")
    return frequencies
