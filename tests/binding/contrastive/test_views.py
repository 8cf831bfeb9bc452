import numpy as np
import pytest
import torch
from rapidfuzz.distance import LCSseq

from cistrix.binding.contrastive.loss import by_similarity
from cistrix.binding.contrastive.views import (
    SimilarityMemory,
    edited,
    on_either_strand,
    view_similarity,
)
from cistrix.dna.sequences import Sequences, decode
from cistrix.learn.filter_bank import Spans


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    torch.manual_seed(0)
    return torch.device(request.param)


def strings_of(spans):
    codes = spans.codes.cpu().numpy()
    return [
        decode(codes[a:b]) for a, b in zip(spans.starts.tolist(), spans.stops.tolist(), strict=True)
    ]


def test_rows_come_on_either_strand(device):
    take = on_either_strand(Spans.of(Sequences.from_strings(["AAC", "GNTTA"]), device))
    found = strings_of(take(torch.tensor([1, 0] * 20, device=device)))
    assert (set(found[::2]), set(found[1::2])) == ({"GNTTA", "TAANC"}, {"AAC", "GTT"})


def test_the_two_views_of_a_batch_differ_but_are_over_90_percent_similar(device):
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice(list("ACGT"), n)) for n in rng.integers(80, 102, 50)]
    rows = torch.arange(50, device=device).repeat(2)
    views = edited(Spans.of(Sequences.from_strings(strings), device).take(rows), 101)
    found = strings_of(views)
    assert len({*found, *strings}) == 150
    assert [len(view) for view in found] == [len(string) for string in strings] * 2
    twins = view_similarity(views, 101, False).diagonal(50).tolist()
    expected = [
        LCSseq.normalized_similarity(found[i], found[i + 50].replace("N", "x")) for i in range(50)
    ]
    assert twins == pytest.approx(expected)
    assert min(twins) > 0.9


@pytest.mark.parametrize("soft", [False, True])
def test_remembered_similarities_label_pairs_alike_without_comparing_again(monkeypatch, soft):
    rng, memory = np.random.default_rng(0), SimilarityMemory()
    batches = [
        Spans.of(Sequences.from_matrix(codes), torch.device("cpu"))
        for codes in rng.integers(4, size=(2, 40, 20))
    ]

    def labels(views):
        similarity = memory.similarity(views, 20, False, 0.6)
        return torch.stack(by_similarity(similarity, 0.6, 0.65, soft)(slice(None)))

    first = [labels(views) for views in batches]
    monkeypatch.delattr("cistrix.binding.contrastive.views.view_similarity")
    assert all(map(torch.equal, map(labels, batches), first))
    assert not torch.equal(*first)
