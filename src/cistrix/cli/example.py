"""``cistrix example``."""

from cistrix.cli.parameters import Force, OutputFolder
from cistrix.core.runtime import Runtime


def example(*, output: OutputFolder, force: Force = False, seed: int = Runtime.seed) -> None:
    """Write a simulated genome with peaks, labelled sequences, variants, loops and motifs.

    Parameters
    ----------
    seed
        Seed of the simulation.
    """
    from cistrix.workflows.example import write_example

    write_example(output, force=force, runtime=Runtime(seed=seed))
