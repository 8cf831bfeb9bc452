"""The two CPU kernels beside their peers, on equal threads.

python -m benchmarks.kernels [--threads N]

To see the speed without AVX-512, set NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2,+fma.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import torch
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

import cistrix
from benchmarks.harness import measure, print_table
from benchmarks.plain_torch import one_hot, random_sequences
from cistrix.binding.contrastive.views import view_similarity
from cistrix.core.runtime import Runtime
from cistrix.learn.filter_bank import Spans, best_hit

CPU = torch.device("cpu")
Row = tuple[str, float, str, float, float]


def compared(job: str, ours: Callable[[], object], peer: str, theirs: float) -> Row:
    took = measure(ours, 5).wall
    return job, 1e3 * took, peer, 1e3 * theirs, theirs / took


def similarity_rows(n: int, length: int, runtime: Runtime) -> Iterator[Row]:
    sequences = random_sequences(n, length)
    strings, spans = sequences.strings(), Spans.of(sequences, CPU)

    def theirs() -> np.ndarray:
        return cdist(strings, strings, scorer=LCSseq.similarity, workers=runtime.threads)

    np.testing.assert_array_equal(
        np.rint(view_similarity(spans, length, False).numpy() * length), theirs()
    )
    peer = "rapidfuzz cdist", measure(theirs, 2, warm=False).wall
    job = f"Similarity, {n:,} x {length} bp"
    yield compared(f"{job}, in training", lambda: view_similarity(spans, length, False), *peer)
    yield compared(
        f"{job}, from strings", lambda: cistrix.similarity(strings, runtime=runtime), *peer
    )


def best_hit_rows(n: int) -> Iterator[Row]:
    sequences = random_sequences(n, 101)
    spans, x = Spans.of(sequences, CPU), one_hot(torch.from_numpy(sequences.matrix()))
    weights = torch.randn(64, 24, 4)
    kernel = weights.transpose(1, 2).contiguous()
    torch.testing.assert_close(best_hit(spans, weights), torch.conv1d(x, kernel).amax(2))
    job = f"Best hit of 64 filters, {n:,} x 101 bp"
    theirs = measure(lambda: torch.conv1d(x, kernel).amax(2), 5).wall
    yield compared(job, lambda: best_hit(spans, weights), "torch conv1d", theirs)
    weights.requires_grad_(), kernel.requires_grad_()
    theirs = measure(lambda: torch.conv1d(x, kernel).max(2).values.sum().backward(), 5).wall
    job += ", with gradient"
    yield compared(job, lambda: best_hit(spans, weights).sum().backward(), "torch conv1d", theirs)


def rows(runtime: Runtime) -> Iterator[Row]:
    yield from similarity_rows(2048, 101, runtime)
    yield from similarity_rows(1024, 500, runtime)
    yield from best_hit_rows(128)
    yield from best_hit_rows(2048)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    chosen = Runtime(threads=parser.parse_args().threads)
    chosen.apply()
    torch.set_num_threads(chosen.threads)
    print_table(("Job", "cistrix, ms", "Peer", "Peer, ms", "Times faster"), rows(chosen))
