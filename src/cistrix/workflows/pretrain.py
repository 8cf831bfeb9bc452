"""Pre-training an encoder into a folder."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cistrix.binding.contrastive.encoder import Encoder
from cistrix.binding.lengths import refuse_long
from cistrix.binding.network_options import FILTER_WIDTH, PretrainOptions
from cistrix.binding.recipes import recipe_for
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.core.progress import stage
from cistrix.core.runtime import Runtime
from cistrix.dna.sequences import Sequences
from cistrix.io.datasets import load_labelled
from cistrix.io.genome import GenomeSource
from cistrix.io.inputs import load_sequences
from cistrix.io.options import WindowOptions
from cistrix.io.sources import SequenceSource, source_path
from cistrix.learn.checkpoint_key import keyed_folder
from cistrix.workflows.job import job
from cistrix.workflows.resuming import resumable


def pretrain(
    sequences: SequenceSource,
    *,
    genome: GenomeSource | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    options: PretrainOptions = PretrainOptions(),
    windows: WindowOptions = WindowOptions(),
    runtime: Runtime = Runtime(),
) -> Encoder:
    """Train an encoder contrastively, for `train` to start from.

    Only supclr reads labels; given peaks, it draws a background for them. With an `output`, an
    interrupted call resumes when it is repeated.
    """
    arguments = {"sequences": sequences, "genome": genome, "options": options, "windows": windows}
    with (
        resumable(output) as checkpoint,
        job("pretrain", output, force=force, runtime=runtime, **arguments) as started,
    ):
        if options.method == "supclr":
            data = load_labelled(sequences, genome=genome, windows=windows, runtime=runtime)
            rows = _usable(data.sequences, source_path(sequences))
            chosen, labels = data.sequences.take(rows), data.labels[rows]
        else:
            if windows.background is not None:
                raise InputError(f"{options.method} takes no --background; only supclr does")
            loaded = load_sequences(sequences, genome=genome, windows=windows)
            chosen, labels = loaded.take(_usable(loaded, source_path(sequences))), None
        if checkpoint is not None:
            arrays: list[NDArray[Any]] = [chosen.codes, chosen.offsets]
            arrays += [] if labels is None else [labels]
            settings = [asdict(options), runtime.seed, runtime.device]
            checkpoint = keyed_folder(checkpoint, settings, arrays)

        stage(f"Pre-training on {len(chosen):,} sequences by {options.method}")
        from cistrix.binding.contrastive.pretraining import fit_encoder

        recipe = recipe_for(options.method, options, len(chosen))
        encoder = fit_encoder(chosen, labels, options.method, recipe, runtime, checkpoint)
        if started.folder is not None:
            encoder.save(started.folder)
    return encoder


def _usable(sequences: Sequences, path: Path | None) -> NDArray[np.bool_]:
    refuse_long(sequences, path)
    usable = sequences.base_counts()[:, :4].sum(axis=1) >= FILTER_WIDTH
    if usable.sum() < 2:
        raise InputError(
            f"pre-training needs two or more sequences with at least {FILTER_WIDTH} known bases",
            path=path,
        )
    count(int((~usable).sum()), f"sequences dropped: fewer than {FILTER_WIDTH} known bases")
    return usable
