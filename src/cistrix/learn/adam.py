"""Torch's fused Adam update, with its state in plain tensors."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam:
    """Adam over the trainable parameters of a network.

    It computes what `torch.optim.Adam` does. That class imports torch's compiler when first
    built, which takes longer than training a small network, so the update is called directly.
    """

    def __init__(self, network: nn.Module, weight_decay: float, decoupled: bool) -> None:
        self.parameters: list[Tensor] = [p for p in network.parameters() if p.requires_grad]
        device = self.parameters[0].device
        self.rate = torch.zeros((), device=device)
        self._weight_decay = weight_decay
        self._decoupled = decoupled
        self._means = [torch.zeros_like(p) for p in self.parameters]
        self._squares = [torch.zeros_like(p) for p in self.parameters]
        self._steps = [torch.zeros((), device=device) for _ in self.parameters]

    def state(self) -> dict[str, Tensor]:
        """Return the live state tensors by name."""
        parts = {"mean": self._means, "square": self._squares, "step": self._steps}
        return {f"{name}.{i}": t for name, part in parts.items() for i, t in enumerate(part)}

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients and clear them."""
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters]
        adam(
            self.parameters,
            gradients,
            self._means,
            self._squares,
            [],
            self._steps,
            fused=True,
            capturable=True,
            decoupled_weight_decay=self._decoupled,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for parameter in self.parameters:
            parameter.grad = None
