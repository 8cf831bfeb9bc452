"""AdamW in NumPy, with Muon's orthogonalised steps for the matrices that ask for them."""

from collections.abc import Mapping

import numpy as np

from cistrix.binding.ensemble.layers import Floats, Weights

_MOMENTUM, _SQUARES_MOMENTUM, _EPSILON = 0.9, 0.999, 1e-8
_QUINTIC = 3.4445, -4.775, 2.0315  # Jordan et al., "Muon: An optimizer for hidden layers...".
_QUINTIC_STEPS = 4


class Optimiser:
    """Holds all weights in one vector, so that a step is a few operations however many they are.

    `muon` gives the size of some weights' steps, as a multiple of the learning rate.
    """

    def __init__(
        self, weights: Weights, weight_decay: Mapping[str, float], muon: Mapping[str, float]
    ) -> None:
        values = np.concatenate([each.ravel() for each in weights.values()], dtype=np.float32)
        self.state = {"values": values, "means": values * 0, "squares": values * 0}
        self.state["steps"] = np.zeros(1, np.float32)
        self._shapes = {name: each.shape for name, each in weights.items()}
        self.weights = self._named(values)
        self._muon, self._weight_decay = muon, np.zeros_like(values)
        for name, decay in self._named(self._weight_decay).items():
            decay[:] = weight_decay[name]
        self._gradient, self._move = np.empty((2, len(values)), np.float32)
        self._gradients, self._moves = self._named(self._gradient), self._named(self._move)
        self._means = self._named(self.state["means"])

    def step(self, gradients: Weights, rate: float) -> None:
        """Change `weights` in place."""
        values, means, squares, steps = self.state.values()
        for name, each in gradients.items():
            self._gradients[name][:] = each
        steps += 1
        gradient, move, taken = self._gradient, self._move, float(steps[0])
        means += (1 - _MOMENTUM) * (gradient - means)
        squares += (1 - _SQUARES_MOMENTUM) * (gradient * gradient - squares)
        # The floor also keeps the averages of an unused weight from slow, subnormal numbers.
        means += _EPSILON**2
        np.maximum(squares, _EPSILON**2, out=squares)
        np.divide(means, np.sqrt(squares, out=move), out=move)
        move *= (1 - _SQUARES_MOMENTUM**taken) ** 0.5 / (1 - _MOMENTUM**taken)
        for name, size in self._muon.items():
            ahead = _MOMENTUM * self._means[name] + (1 - _MOMENTUM) * self._gradients[name]
            self._moves[name][:] = size * _orthogonal(ahead)
        move += self._weight_decay * values
        values -= rate * move

    def _named(self, vector: Floats) -> dict[str, Floats]:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes.values()])
        pieces = zip(self._shapes.items(), np.split(vector, ends[:-1]), strict=True)
        return {name: piece.reshape(shape) for (name, shape), piece in pieces}


def _orthogonal(step: Floats) -> Floats:
    """Bring the singular values near one, so that rare directions move as fast as common ones."""
    rows = step.shape[0] if step.shape[-1] == 4 else step.size // step.shape[-1]
    matrix = step.reshape(rows, -1) / np.float32(np.linalg.norm(step) + _EPSILON)
    wide = matrix.T if (tall := rows > matrix.shape[1]) else matrix
    for _ in range(_QUINTIC_STEPS):
        square = wide @ wide.T
        wide = _QUINTIC[0] * wide + (_QUINTIC[1] * square + _QUINTIC[2] * square @ square) @ wide
    return (wide.T if tall else wide).reshape(step.shape)
