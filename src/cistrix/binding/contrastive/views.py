"""Augmented views of a batch and their similarities, made on the device that holds the data."""

from collections.abc import Callable
from hashlib import sha256

import torch
from torch import Tensor

from cistrix.dna.sequences import COMPLEMENT
from cistrix.kernels.edits import DRAW_LIMIT, apply_edits, edit_budget
from cistrix.kernels.lcs import lcs_similarity
from cistrix.learn.filter_bank import Spans

_REMEMBERED_PAIRS = 10_000_000  # Of 20 bytes each.


def on_either_strand(spans: Spans) -> Callable[[Tensor], Spans]:
    """Return a `take` that gives each row or its reverse complement, at random."""
    complement = torch.tensor(COMPLEMENT, device=spans.codes.device)
    end, n = 2 * len(spans.codes), len(spans.starts)
    both = Spans(
        torch.cat([spans.codes, complement.index_select(0, spans.codes.flip(0).int())]),
        torch.cat([spans.starts, end - spans.stops]),
        torch.cat([spans.stops, end - spans.starts]),
    )
    return lambda rows: both.take(rows.add(torch.randint_like(rows, 2), alpha=n))


def edited(spans: Spans, longest: int) -> Spans:
    """Return a randomly edited view of each sequence; none may be longer than `longest`."""
    n, device = len(spans.starts), spans.codes.device
    draws = torch.randint(
        DRAW_LIMIT, (n, edit_budget(longest), 3), dtype=torch.int32, device=device
    )
    lengths = spans.stops - spans.starts
    if spans.codes.is_cuda:
        from cistrix.kernels.gpu_edits import gpu_apply_edits

        # A CUDA graph needs the same shapes for every batch.
        starts = torch.arange(0, n * longest, longest, device=device)
        views = spans.codes.new_empty(n * longest)
        gpu_apply_edits(spans.codes, spans.starts, spans.stops, draws, views, starts, longest)
    else:
        starts = lengths.cumsum(0) - lengths
        views = spans.codes.new_empty(int(lengths.sum()))
        apply_edits(*spans.numpy(), draws.numpy(), views.numpy(), starts.numpy())
    return Spans(views, starts, starts + lengths)


def view_similarity(views: Spans, longest: int, match_n: bool) -> Tensor:
    """Return the similarity of every pair of views, shape (n, n)."""
    if views.codes.is_cuda:
        from cistrix.kernels.gpu_lcs import gpu_lcs_similarity

        return gpu_lcs_similarity(views.codes, views.starts, views.stops, longest, match_n)
    return torch.from_numpy(lcs_similarity(*views.numpy(), match_n))


class SimilarityMemory:
    """The similarities of batches of views that come again, as they do in every trial of a search.

    Only the few pairs that are not negative are kept; the others read as zero. A GPU compares
    views faster than they could be looked up, so nothing is kept there.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[bytes, bool, float], Tensor] = {}
        self._pairs = 0

    def similarity(self, views: Spans, longest: int, match_n: bool, negative: float) -> Tensor:
        """As `view_similarity`, except that values below `negative` may be zero."""
        if views.codes.is_cuda:
            return view_similarity(views, longest, match_n)
        key = sha256(b"".join(part.tobytes() for part in views.numpy())).digest(), match_n, negative
        if key in self._known:
            return self._known[key].to_dense()
        similarity = view_similarity(views, longest, match_n)
        if self._pairs < _REMEMBERED_PAIRS:
            self._known[key] = similarity.where(similarity >= negative, 0).to_sparse()
            self._pairs += len(self._known[key].values())
        return similarity
