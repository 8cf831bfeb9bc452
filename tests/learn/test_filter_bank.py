import numpy as np
import pytest
import torch

from cistrix.dna.sequences import Sequences
from cistrix.learn.filter_bank import FilterBank, Spans


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(("filters", "width"), [(64, 24), (5, 7)])
def test_values_and_gradients_equal_a_convolution_with_max_pooling(device, filters, width):
    rng = np.random.default_rng(0)
    lengths = [width, 300, *rng.integers(width, 140, 150)]
    sequences = Sequences.from_strings("".join(rng.choice(list("ACGTACGTN"), n)) for n in lengths)
    rows = rng.permutation(len(sequences))
    torch.manual_seed(0)
    layer, slope = FilterBank(filters, width), torch.randn(len(rows), filters)

    convolved = []
    for row in rows:
        one_hot = torch.eye(5)[torch.tensor(sequences[row]).long(), :4].T
        scores = torch.conv1d(one_hot, layer.weight.transpose(1, 2), layer.bias)
        convolved.append(scores.relu().amax(1))
    expected = torch.stack(convolved)
    expected_gradients = torch.autograd.grad(expected, list(layer.parameters()), slope)

    layer.to(device)
    spans = Spans.of(sequences, torch.device(device)).take(torch.tensor(rows, device=device))
    found = layer(spans)
    gradients = torch.autograd.grad(found, list(layer.parameters()), slope.to(device))
    close = {"atol": 1e-4, "rtol": 1e-4, "check_device": False}
    torch.testing.assert_close(found, expected, **close)
    torch.testing.assert_close(gradients, expected_gradients, **close)
