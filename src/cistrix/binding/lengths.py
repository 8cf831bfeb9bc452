"""How long the sequences given to a model may be."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cistrix.binding.model import BindingModel, is_blank
from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.dna.sequences import Sequences
from cistrix.io.limits import MAX_WIDTH
from cistrix.io.text import excerpt


def refuse_long(sequences: Sequences, path: Path | None, limit: int = MAX_WIDTH) -> None:
    """Refuse what cannot be one binding site, such as a chromosome."""
    lengths = sequences.lengths
    if lengths.max(initial=0) > limit:
        row = int(lengths.argmax())
        raise InputError(
            f"sequence {excerpt(sequences.names[row])} has {lengths[row]:,} bases, "
            f"more than the limit of {limit:,}",
            path=path,
            remedy="Cut it into windows about as long as a binding site and its flanks.",
        )


def checked_lengths(
    model: BindingModel, batches: Iterable[Sequences], path: Path | None
) -> Iterator[Sequences]:
    """Pass the batches on; at the end, count the sequences unlike those of training."""
    least, (shortest, longest) = model.scorer.min_length, model.length_range
    padded = f"sequences padded with N to the model's least length, {least}"
    unlike = (
        f"sequences are over twice or under half the length that the model was trained on "
        f"({model.window} bp), so their predictions are not calibrated"
    )
    tally: Counter[str] = Counter()
    for sequences in batches:
        refuse_long(sequences, path)
        blank = is_blank(sequences)
        lengths = sequences.lengths[~blank]
        tally["sequences have no known base"] += int(blank.sum())
        tally[padded] += int((lengths < least).sum())
        tally[unlike] += int(((2 * lengths < shortest) | (lengths > 2 * longest)).sum())
        yield sequences
    for what, number in tally.items():
        count(number, what)
