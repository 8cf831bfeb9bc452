"""The sentences that open the reports, on good days and bad."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from cistrix import DiscoveredMotif, Discovery, Motif, PairEvaluation
from cistrix.report.motifs import motif_conclusions
from cistrix.report.pairs import pair_conclusions
from cistrix.report.study import study_conclusions
from cistrix.stats.paired import paired_differences

MAIN = DiscoveredMotif(
    Motif("m", "FOXA2", np.eye(4)),
    log10_p=-30,
    flag="",
    threshold=5,
    support=0.7,
    background_support=0.1,
    enrichment=7,
    centrality_log10_p=-20,
    position=0,
    offsets=np.zeros(5),
    family_name="FOX",
    factors=("FOXA2", "FOXA1"),
)
PARTNER = replace(MAIN, support=0.2, centrality_log10_p=0, family_name="HNF4", factors=("HNF4A",))


def said(conclusions):
    parts = (text for group in astuple(conclusions) for text in group)
    return " ".join(Markup.escape(text).striptags() for text in parts)


@pytest.mark.parametrize(
    ("motifs", "held_out", "factor", "present", "absent"),
    [
        ([MAIN, PARTNER], 400, None, "HNF4 (20%) are also enriched. Its factor may act", "few"),
        ([MAIN, MAIN], 400, "FOXA1", "70% of the peaks, against 10%", "co-factor"),
        ([MAIN, PARTNER], 400, "HNF4A", "its motif (HNF4) is not the main one", "through"),
        ([MAIN], 400, "TP53", "no motif is like its own", "co-factor"),
        ([PARTNER], 400, None, "No motif is central", "direct binding"),
        ([MAIN], 12, None, "so few peaks", "No motif"),
        ([replace(MAIN, log10_p=-0.3)], 400, None, "failed: p = 0.5", "FOX"),
        ([replace(MAIN, flag="repeat")], 400, None, "part of a known repeat", "FOX"),
        ([replace(MAIN, log10_p=np.nan)], 0, None, "no motif was tested", "confirmed"),
    ],
)
def test_motifs(motifs, held_out, factor, present, absent):
    text = said(motif_conclusions(Discovery(motifs, [], held_out, 101), factor))
    assert present in text and absent not in text


@pytest.mark.parametrize(
    ("gaps", "verdict"),
    [
        ([0.01, 0.01, -0.05], "new cannot be told from old: -0.010"),
        ([0.02, 0.021, 0.022], "new is better than old: +0.021"),
        ([-0.02, -0.021, -0.022], "new is worse than old"),
        ([0.2], "one seed cannot tell that from noise"),
    ],
)
def test_a_study_calls_noise_noise_and_tells_of_leaks(gaps, verdict):
    results = pd.DataFrame(
        {"data": f"set{n}", "method": method, "share": 1.0, "seed": 0, "auroc": 0.7 + gap * step}
        | {"test_rows": 500, "test_rows_seen": 69 * (n == 0)}
        for n, gap in enumerate(gaps)
        for step, method in enumerate(["old", "new"])
    )
    text = said(study_conclusions(results, paired_differences(results, {"new": "old"}), []))
    assert verdict in text and "seen in training, whole or in part, in set0 (69 of 500)." in text


def test_a_study_whose_tasks_all_failed():
    results = pd.DataFrame(columns=["data", "method", "share", "seed"])
    text = said(study_conclusions(results, paired_differences(results, {}), ["a", "b"]))
    assert "No task finished" in text and "2 tasks failed" in text


@pytest.mark.parametrize(
    ("own", "warning"),
    [([0.93, 0.95], ""), ([0.86, 0.90], "within the spread"), ([0.8, 0.82], "no better than")],
)
def test_pairs_are_judged_beside_distance(own, warning):
    areas = {"motif": own, "distance": [0.87, 0.87], "4-mers": [0.6, 0.6]}
    folds = (
        pd.DataFrame(areas)
        .rename_axis("fold")
        .melt(var_name="model", value_name="auroc", ignore_index=False)
    )
    summary = folds.groupby("model", sort=False).auroc.agg(auroc="mean", auroc_sd="std")
    summary = summary.assign(auprc=0.5, positive_share=0.1).reset_index()
    result = PairEvaluation(summary, folds.reset_index(), pd.DataFrame(), "chromosome", None)
    conclusions = pair_conclusions(result)
    assert "Distance alone has 0.87" in conclusions.found[0].striptags()
    assert [warning in text for text in conclusions.warnings] == [True] * bool(warning)
