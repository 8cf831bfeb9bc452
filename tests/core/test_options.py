import math

import pytest

import cistrix


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("WindowOptions", {"max_peaks": 0}, "--max-peaks must be at least 1, not 0"),
        ("ScanOptions", {"p_value": 0}, "--p-value must be above 0 and at most 1, not 0"),
        ("ScanOptions", {"p_value": math.nan}, "--p-value must be above 0 and at most 1, not nan"),
        ("ExplainOptions", {"logos": 1001}, "--logos must be from 0 to 1,000, not 1001"),
        ("Runtime", {"device": "gpu"}, "--device must be one of auto, cpu, cuda, not 'gpu'"),
        ("TrainOptions", {"method": "svm"}, "--method must be one of ensemble, cnn, simclr"),
        ("PretrainOptions", {"filters": 0}, "--filters must be from 1 to 4,096, not 0"),
    ],
)
def test_a_value_outside_its_annotation_is_refused(kind, given, message):
    with pytest.raises(cistrix.InputError, match=message):
        getattr(cistrix, kind)(**given)


def test_the_ends_of_a_range_are_allowed():
    assert cistrix.MatchOptions(q_value=1, min_similarity=0).changed() == [
        "q_value",
        "min_similarity",
    ]


def test_none_stands_for_the_default():
    assert not cistrix.WindowOptions(width=None).has_width
    assert cistrix.WindowOptions(width=None, upstream=5).flanks == (5, 100)
    assert cistrix.VariantOptions(offsets=None, database=None) == cistrix.VariantOptions()
