"""M1, M2 and M3: an encoder of regions, a fusion of two encodings, and a head with one logit."""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from cistrix.kernels.strided import STRIDE
from cistrix.pairs.cnn import cpu_layers
from cistrix.pairs.cnn.cpu_layers import WIDTH
from cistrix.pairs.options import PairOptions

_DROPOUT = 0.5
_HEAD = 256
_BILINEAR = 32
_WORD = 6


def _normalise(groups: list[Tensor], layer: nn.Module) -> list[Tensor]:
    """Batch normalisation and ReLU over ``(regions, channels, positions)`` groups together.

    Statistics taken per group would hide in training how enhancers and promoters differ on
    average, and the running statistics would then fit neither.
    """
    if len(groups) == 1:
        return [layer(groups[0]).relu()]
    rows = [group.transpose(1, 2).flatten(0, 1) for group in groups]
    parts = layer(torch.cat(rows)).relu().split([len(part) for part in rows])
    return [
        p.view(len(g), g.shape[2], -1).transpose(1, 2) for p, g in zip(parts, groups, strict=True)
    ]


class OneHotEncoder(nn.Module):
    """The encoder of M1 and M2. A bias before batch normalisation would have no effect."""

    size = 512

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv1d(5, 64, WIDTH, STRIDE, bias=False)
        self.first_norm = nn.BatchNorm1d(64)
        self.second = nn.Conv1d(64, 128, WIDTH, STRIDE, bias=False)
        # Held in memory position by position, as the CPU's convolution reads it.
        self.second.weight.data = (
            self.second.weight.data.transpose(0, 2).contiguous().transpose(0, 2)
        )
        self.second_norm = nn.BatchNorm1d(128)
        self.dense = nn.Sequential(
            nn.Linear(128, self.size),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(self.size, self.size),
        )

    def forward(self, groups: list[Tensor]) -> Tensor:
        """Encode ``(regions, length)`` groups of base codes, as rows in that order."""
        stages = self._cpu_stages if groups[0].is_cpu else self._torch_stages
        return self.dense(torch.cat(stages(groups)))

    def _torch_stages(self, groups: list[Tensor]) -> list[Tensor]:
        bases = torch.arange(5, device=groups[0].device)[:, None]
        groups = [(codes[:, None] == bases).float() for codes in groups]
        for convolve, norm in ((self.first, self.first_norm), (self.second, self.second_norm)):
            groups = _normalise([convolve(group) for group in groups], norm)
            groups = [functional.max_pool1d(group, 2) for group in groups]
        return [group.mean(2) for group in groups]

    def _cpu_stages(self, groups: list[Tensor]) -> list[Tensor]:
        groups = cpu_layers.convolve_bases(groups, self.first)
        groups = cpu_layers.normalise_and_pool(groups, self.first_norm)
        groups = cpu_layers.convolve_features(groups, self.second)
        groups = cpu_layers.normalise_and_pool(groups, self.second_norm)
        return [group.mean(1) for group in groups]


def word_tokens(codes: Tensor) -> Tensor:
    """The 6-mer that starts at each position, as a number; 4,096 for any that holds an N."""
    windows = codes.unfold(1, _WORD, 1)
    tokens = torch.zeros(windows.shape[:2], dtype=torch.int64, device=codes.device)
    for bases in windows.unbind(2):
        tokens = tokens * 4 + bases
    return torch.where(windows.amax(2) > 3, 4**_WORD, tokens)


class TokenEncoder(nn.Module):
    """The encoder of M3."""

    size = 256

    def __init__(self) -> None:
        super().__init__()
        blocks = [(128, 64, 32, 8), (64, 64, 16, 4), (64, 128, 8, 2), (128, self.size, 4, 1)]
        self.embedding = nn.Embedding(4**_WORD + 1, 128)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(before, after, width, stride, width // 2, bias=False)
            for before, after, width, stride in blocks
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(block[1]) for block in blocks)

    def forward(self, groups: list[Tensor]) -> Tensor:
        """Encode ``(regions, length)`` groups of base codes, as rows in that order."""
        groups = _normalise(self._first_block([word_tokens(g) for g in groups]), self.norms[0])
        for convolve, norm in list(zip(self.convolutions, self.norms, strict=True))[1:]:
            groups = _normalise([convolve(group) for group in groups], norm)
        return torch.cat([group.mean(2) for group in groups])

    def _first_block(self, groups: list[Tensor]) -> list[Tensor]:
        """On the CPU a table over all tokens costs less once they are fewer than the outputs."""
        first = cast(nn.Conv1d, self.convolutions[0])
        outputs = sum(tokens.numel() for tokens in groups) // first.stride[0]
        if not groups[0].is_cpu or outputs < self.embedding.num_embeddings:
            return [first(self.embedding(tokens).transpose(1, 2)) for tokens in groups]
        convolved = cpu_layers.convolve_tokens(groups, self.embedding.weight, first)
        return [group.transpose(1, 2) for group in convolved]


class Bilinear(nn.Bilinear):
    """Torch's layer as one matrix product; its own forward pass loops over the outputs."""

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        halfway = functional.linear(input2, self.weight.flatten(0, 1))
        products = halfway.view(len(input1), self.out_features, -1) * input1[:, None]
        return products.sum(2) + self.bias


_FUSIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "concatenation": lambda e, p: torch.cat([e, p], 1),
    "sum": torch.add,
    "difference": torch.sub,
    "product": torch.mul,
    "combined": lambda e, p: torch.cat([e, p, e - p, e * p], 1),
}


class PairNetwork(nn.Module):
    """One of the three published networks, as ``options`` describes it."""

    def __init__(self, options: PairOptions) -> None:
        super().__init__()
        kind = TokenEncoder if options.model == "m3" else OneHotEncoder
        self.encoders = nn.ModuleList(kind() for _ in range(1 + options.separate_encoders))
        size = kind.size
        self.fuse: Callable[[Tensor, Tensor], Tensor] | None = None
        if options.model != "m1":
            bilinear = options.fusion == "bilinear"
            self.fuse = Bilinear(size, size, _BILINEAR) if bilinear else _FUSIONS[options.fusion]
            size = self.fuse(torch.zeros(1, size), torch.zeros(1, size)).shape[1]
        self.head = nn.Sequential(
            nn.Linear(size, _HEAD), nn.ReLU(), nn.Dropout(_DROPOUT), nn.Linear(_HEAD, 1)
        )

    def encode(self, groups: list[Tensor]) -> Tensor:
        """Encode groups of regions; separate encoders take one group each."""
        if len(self.encoders) == 1:
            return self.encoders[0](groups)
        return torch.cat([encode([g]) for encode, g in zip(self.encoders, groups, strict=True)])

    def decide(self, encodings: Tensor) -> Tensor:
        """The logit of each pair, from its ``(pairs, 1 or 2, size)`` encodings."""
        first, last = encodings[:, 0], encodings[:, -1]
        return self.head(first if self.fuse is None else self.fuse(first, last))[:, 0]

    @torch.no_grad()
    def shift(self, amount: float) -> None:
        """Add a constant to every logit."""
        self.head[-1].get_parameter("bias").add_(amount)
