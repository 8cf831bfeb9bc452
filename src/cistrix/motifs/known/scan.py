"""Every site of some motifs in some sequences, under a p-value or at their own thresholds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import call
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count, notice
from cistrix.core.progress import track
from cistrix.core.threads import map_threads, thread_count
from cistrix.dna.hits import Hits
from cistrix.dna.motif import Motif
from cistrix.dna.sequences import Sequences
from cistrix.motifs.known.options import ScanOptions
from cistrix.motifs.known.scanner import Scanner

T = TypeVar("T")

_BLOCKS_PER_ROUND = 32
_BASES_PER_COUNT = 2**20


def scan_batches(
    motifs: Sequence[Motif],
    batches: Iterator[Sequences],
    options: ScanOptions,
    frequencies: NDArray[np.float64],
    convert: Callable[[Sequences, Hits], T],
    deliver: Callable[[list[T]], None],
) -> None:
    """Convert the hits of each block, and deliver them in order, at least once.

    Blocks go to the threads in rounds. Delivering one round is a task of the next, so that the
    scan goes on while a thread waits for the disk.
    """
    scanner = _scanner(motifs, options, frequencies)

    def scan_block(batch: Sequences, low: int, high: int) -> T:
        return convert(batch, scanner.hits(batch, low, high))

    done: list[T] = []
    rounds = _rounds(batches, scanner.block)
    for blocks in track(rounds, "Scanning"):
        tasks: list[Callable[[], Any]] = [partial(deliver, done)] if done else []
        tasks += [partial(scan_block, *block) for block in blocks]
        done = map_threads(call, tasks)[-len(blocks) :]
    deliver(done)


def hits_by_batch(
    motifs: Sequence[Motif],
    batches: Iterable[Sequences],
    options: ScanOptions,
    frequencies: NDArray[np.float64],
) -> Iterator[tuple[Sequences, Hits]]:
    """Each batch with all its hits, which are placed along its sequences as they are turned."""
    scanner = _scanner(motifs, options, frequencies)
    for batch in batches:
        size = len(batch.codes)
        lows = range(0, max(size, 1), scanner.block)
        tasks = [partial(scanner.hits, batch, at, min(at + scanner.block, size)) for at in lows]
        yield batch, Hits(*map(np.concatenate, zip(*map_threads(call, tasks), strict=True)))


def _scanner(
    motifs: Sequence[Motif], options: ScanOptions, frequencies: NDArray[np.float64]
) -> Scanner:
    if options.own_thresholds:
        _check_thresholds(motifs, options)
    scanner = Scanner(motifs, options, frequencies)
    if scanner.unreachable:
        names = (" ".join(dict.fromkeys([m.id, m.name])) for m in scanner.unreachable)
        goal = "their threshold" if options.own_thresholds else f"p = {options.p_value:g}"
        notice(
            f"Too short ever to reach {goal}, so without hits "
            f"({len(scanner.unreachable):,} of {len(motifs):,} motifs): {', '.join(names)}"
        )
    return scanner


def _check_thresholds(motifs: Sequence[Motif], options: ScanOptions) -> None:
    """Count the motifs that fall back on the p-value, and refuse an option that none would use."""
    lacking = sum(motif.threshold is None for motif in motifs)
    if lacking == len(motifs):
        raise InputError(
            "--own-thresholds would have no effect, since no motif has a threshold",
            remedy="Give a HOMER file or the motifs.meme of discover, or leave the option out.",
        )
    if not lacking and "p_value" in options.changed():
        raise InputError(
            "--p-value would have no effect, since every motif has a threshold of its own",
            remedy="Leave out --p-value or --own-thresholds.",
        )
    count(lacking, f"motifs have no threshold, and are scanned at p = {options.p_value:g}")


def _rounds(batches: Iterator[Sequences], most: int) -> Iterator[list[tuple[Sequences, int, int]]]:
    """Cut each batch into equal blocks of at most `most` bases, a few for each thread at a time."""
    threads = thread_count()
    for batch in map(_on_plus_strand, batches):
        size = len(batch.codes)
        parts = -(-size // most)
        parts += -parts % threads if parts > 1 else 0
        blocks = ((batch, size * k // parts, size * (k + 1) // parts) for k in range(parts))
        while some := list(islice(blocks, max(_BLOCKS_PER_ROUND, 4 * threads))):
            yield some


def count_base_frequencies(batches: Iterable[Sequences]) -> NDArray[np.float64]:
    """The shares of A, C, G and T on both strands, with a pseudocount of one."""
    counts = np.ones(4)
    for batch in batches:
        for low in range(0, len(batch.codes), _BASES_PER_COUNT):
            counts += np.bincount(batch.codes[low : low + _BASES_PER_COUNT], minlength=5)[:4]
    return (counts + counts[::-1]) / (2 * counts.sum())


def _on_plus_strand(batch: Sequences) -> Sequences:
    """Hits are placed on the chromosome, so regions that were turned round are turned back."""
    return batch if batch.intervals is None else batch.turned(batch.intervals.turned)
