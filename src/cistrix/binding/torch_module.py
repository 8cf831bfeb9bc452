"""A binding model as a torch module, for tools that take one."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.dna.sequences import Sequences
from cistrix.io.arrays import array_sequences


class BindingModule(torch.nn.Module):
    """Maps one-hot `(n, 4, length)` to logits `(n, 1)`. It has no parameters or gradients."""

    def __init__(self, logits: Callable[[Sequences], NDArray[np.float32]]) -> None:
        super().__init__()
        self._logits = logits

    def forward(self, one_hot: torch.Tensor) -> torch.Tensor:
        """The natural log-odds of binding or the predicted quantity, on the device of `one_hot`."""
        if one_hot.requires_grad and torch.is_grad_enabled():
            raise InputError(
                "a binding model has no gradients",
                remedy="Use mutagenesis, as `cistrix.explain` does.",
            )
        if one_hot.ndim != 3 or one_hot.shape[1] != 4:
            raise InputError(f"the shape must be (n, 4, length), not {tuple(one_hot.shape)}")
        sequences = array_sequences(one_hot.detach().cpu().float().numpy().swapaxes(1, 2))
        return torch.from_numpy(self._logits(sequences))[:, None].to(one_hot.device)
