import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from cistrix.core.errors import InputError
from cistrix.stats.metrics import auroc, auroc_interval, classification_metrics, roc_curve

rows = st.lists(st.tuples(st.booleans(), st.integers(0, 10)), max_size=40)


@given(rows)
def test_metrics_equal_scikit_learn(rows):
    labels, tenths = np.array([(0, 3), (1, 4), *rows]).T
    scores = tenths / 10
    assert classification_metrics(labels, scores) == pytest.approx(
        {
            "accuracy": peer.accuracy_score(labels, scores > 0.5),
            "precision": peer.precision_score(labels, scores > 0.5, zero_division=0),
            "recall": peer.recall_score(labels, scores > 0.5),
            "f1": peer.f1_score(labels, scores > 0.5),
            "auroc": peer.roc_auc_score(labels, scores),
            "auprc": peer.average_precision_score(labels, scores),
        }
    )
    expected = peer.roc_curve(labels, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(labels, scores), expected)


def test_the_interval_covers_the_true_area_95_times_in_100():
    rng, labels = np.random.default_rng(0), np.arange(300) < 100
    true_area = 0.760250  # Two unit normals, one apart.
    intervals = [auroc_interval(labels, rng.normal(size=300) + labels) for _ in range(1000)]
    assert 0.93 < np.mean([low < true_area < high for low, high in intervals]) < 0.97


def test_one_class_cannot_be_scored():
    with pytest.raises(InputError, match="both classes"):
        auroc([1, 1], [0.2, 0.3])
