"""The one contrastive loss. SimCLR, editCLR and supCLR differ only in how they label pairs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

PairLabels = Callable[[slice], tuple[Tensor, Tensor]]
"""For some rows of the table of pairs, two fresh float arrays of shape (rows, views).

The first says how positive each pair is, from 0 to 1. The second is 1 for neutral pairs, which
take no part, and otherwise 0. All other pairs are negative.
"""

_PAIRS_IN_CACHE = 2**17
_EXCLUDED = -1e30


def contrastive_loss(features: Tensor, labels: PairLabels, temperature: float) -> Tensor:
    """Sum the loss of every view, from `features` of shape (views, dimensions).

    With P a view's positive pairs, N its negative ones and A all the other views, its loss is
    -(|P| + |N|) / (|A| |P|) times the sum over P of the log-softmax, over P and N, of the cosine
    similarities divided by `temperature`. Every view needs a positive pair.
    """
    unit = torch.nn.functional.normalize(features, dim=1, eps=1e-6)
    loss: Tensor = _Loss.apply(unit, labels, temperature)
    return loss


class _Loss(torch.autograd.Function):
    """Loss and gradient in one pass over blocks of rows, so that no table of pairs is kept."""

    @staticmethod
    def forward(ctx: Any, unit: Tensor, labels: PairLabels, temperature: float) -> Tensor:
        views = len(unit)
        block = views if unit.is_cuda else max(_PAIRS_IN_CACHE // views, 16)
        loss, gradient = unit.new_zeros(()), torch.zeros_like(unit)
        for first in range(0, views, block):
            rows = slice(first, first + block)
            positive, neutral = labels(rows)
            positive.diagonal(first).zero_()
            neutral.diagonal(first).fill_(1)
            scale = (views - neutral.sum(1, keepdim=True)) / (views - 1)
            target = positive.mul_(scale / positive.sum(1, keepdim=True))
            logits = neutral.addmm_(unit[rows], unit.T, beta=_EXCLUDED, alpha=1 / temperature)
            log_shares = logits.log_softmax(1)
            loss -= torch.dot(target.view(-1), log_shares.view(-1))
            slope = target.addcmul_(logits.softmax(1), scale, value=-1)
            gradient[rows].addmm_(slope, unit)
            gradient.addmm_(slope.T, unit[rows])
        ctx.gradient = gradient.mul_(-1 / temperature)
        return loss

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, None, None]:
        return outer * ctx.gradient, None, None


def by_class(classes: Tensor) -> PairLabels:
    """Views of one class are positive and all others negative.

    For supCLR the classes are the labels; for SimCLR each sequence is a class of its own.
    """
    classes = classes.float()

    def labels(rows: slice) -> tuple[Tensor, Tensor]:
        own = classes[rows, None]
        positive = torch.eq(own, classes, out=classes.new_empty((len(own), len(classes))))
        return positive, torch.zeros_like(positive)

    return labels


def by_similarity(similarity: Tensor, negative: float, positive: float, soft: bool) -> PairLabels:
    """editCLR: pairs above the `positive` threshold are positive, those below `negative` negative.

    Those between are neutral or, if `soft`, positive in a measure that rises smoothly from 0 to 1.
    Views i and i + n of 2n come from one sequence and are always positive; `similarity` is changed
    to make them so.
    """
    for offset in (len(similarity) // 2, -len(similarity) // 2):
        similarity.diagonal(offset).fill_(2)

    def labels(rows: slice) -> tuple[Tensor, Tensor]:
        block = similarity[rows]
        if soft and negative < positive:
            rise = (block - negative).div_(positive - negative).clamp_(0, 1)
            return rise.square().mul_(3 - 2 * rise), torch.zeros_like(block)
        above = torch.gt(block, positive, out=torch.empty_like(block))
        if negative == positive:
            return above, torch.zeros_like(block)
        return above, torch.ge(block, negative, out=torch.empty_like(block)).sub_(above)

    return labels
