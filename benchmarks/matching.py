"""Tomtom beside memelite's, which compiles for over a minute on its first use."""

import numpy as np
from memelite import tomtom

import cistrix
from benchmarks.harness import measure, print_table
from cistrix.core.threads import serial_blas
from cistrix.motifs.known.tomtom import Tomtom


def main() -> None:
    """Every fifth motif of JASPAR's vertebrates against all of them, on one thread."""
    targets = cistrix.load_motifs("jaspar")
    matrices = [np.ascontiguousarray(motif.probabilities).T for motif in targets]

    def ours() -> np.ndarray:
        with serial_blas():
            return np.stack(list(map(Tomtom(targets).align, targets[::5])), axis=1)

    def theirs() -> np.ndarray:
        return tomtom(matrices[::5], matrices, n_jobs=1)

    own, other = ours(), theirs()
    print_table(
        ["cistrix (s)", "memelite (s)", "Greatest relative gap in p", "Alignments that differ"],
        [
            [
                *(measure(each, 2, warm=False).wall for each in (ours, theirs)),
                f"{np.abs(own[0] / other[0] - 1).max():.0e}",
                f"{(own[1:] != other[1:]).any(axis=0).mean():.2%}",
            ]
        ],
    )


if __name__ == "__main__":
    main()
