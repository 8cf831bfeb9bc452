"""Paired comparisons of methods over data sets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtrit

_COLUMNS = [
    "method",
    "baseline",
    "share",
    "paired_by",
    "pairs",
    "wins",
    "difference",
    "low",
    "high",
]


def paired_differences(
    results: pd.DataFrame, baselines: Mapping[str, str], metric: str = "auroc"
) -> pd.DataFrame:
    """Each method's score minus its baseline's, for each training share, with a 95% t interval.

    Data sets are the units, each with its seeds averaged, since seeds are not independent
    evidence about a method. Only a study of one data set is paired by seed.
    """
    rows = []
    unit = "data" if results["data"].nunique() > 1 else "seed"
    for share, part in results.groupby("share", sort=False) if metric in results else ():
        means = part.pivot_table(metric, unit, "method")
        for method, baseline in baselines.items():
            if method == baseline or not {method, baseline} <= set(means):
                continue
            gaps = (means[method] - means[baseline]).dropna().to_numpy()
            if n := len(gaps):
                half = stdtrit(n - 1, 0.975) * gaps.std(ddof=1) / n**0.5 if n > 1 else np.nan
                mean, wins = gaps.mean(), int((gaps > 0).sum())
                rows.append(
                    (method, baseline, share, unit, n, wins, mean, mean - half, mean + half)
                )
    return pd.DataFrame(rows, columns=_COLUMNS)
