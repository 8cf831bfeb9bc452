"""Co-factors beside the usual window are found, and the model's windows stay as they were."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cistrix
from cistrix.datasets.flanks import with_flanks
from cistrix.datasets.related import one_per_group
from cistrix.dna.sequences import decode, encode
from cistrix.workflows.load import load_for_motifs


@pytest.fixture(scope="module")
def peaks_and_genome(tmp_path_factory):
    rng = np.random.default_rng(0)
    codes, summits = rng.integers(0, 4, 600_000, np.uint8), np.arange(400) * 1400 + 700
    for summit in summits:
        codes[summit - 5 : summit + 5] = encode("TGTTTACTTA")
        if rng.random() < 0.3:
            at = summit + rng.choice([-1, 1]) * rng.integers(60, 85)
            codes[at - 5 : at + 5] = encode("ATTGCGCAAT")
    path = tmp_path_factory.mktemp("flanks") / "genome.fa"
    path.write_text(f">1\n{decode(codes)}\n")
    peaks = pd.DataFrame({"chrom": "chr1", "start": summits, "end": summits + 1})
    return peaks, cistrix.open_genome(path)


def test_a_co_factor_in_the_flanks_is_found_unless_a_width_is_given(peaks_and_genome):
    peaks, genome = peaks_and_genome
    found = cistrix.discover(peaks, genome=genome, report=False)
    assert found.window == 201
    assert found.motifs[0].consensus in ("TGTTTACTTA", "TAAGTAAACA")
    assert found.motifs[1].consensus == "ATTGCGCAAT"
    assert [each.central for each in found.families] == [True, False]
    windows = cistrix.WindowOptions(width=101)
    narrow = cistrix.discover(peaks, genome=genome, report=False, windows=windows)
    assert (narrow.window, len(narrow.motifs)) == (101, 1)


def test_rows_that_differ_from_the_genome_get_no_flanks(peaks_and_genome):
    peaks, genome = peaks_and_genome
    data, usual = cistrix.load_peaks(peaks, genome=genome), cistrix.WindowOptions()
    wide = with_flanks(data, genome, usual).sequences
    assert [text[50:-50] for text in wide.strings()] == data.sequences.strings()
    altered = replace(data, sequences=data.sequences.reverse_complement())
    assert with_flanks(altered, genome, usual) is altered


def test_a_peak_outlasts_the_background_that_its_flanks_reach(peaks_and_genome):
    starts = np.array([1000, 1150, 850, 9000])
    windows = peaks_and_genome[1].extract(cistrix.Intervals.of(["1"] * 4, starts, starts + 201))
    data = replace(cistrix.Labelled.of(windows, [1, 0, 0, 0]), background="genomic")
    assert one_per_group(data).sequences.intervals.start.tolist() == [1000, 9000]


def test_crowded_background_windows_cost_no_peak(peaks_and_genome):
    peaks, genome = peaks_and_genome
    data = load_for_motifs(peaks, genome, cistrix.WindowOptions(), cistrix.Runtime())
    assert one_per_group(data).labels.sum() == 400


def test_flanks_read_as_n_in_an_excluded_region(peaks_and_genome, saved):
    genome = peaks_and_genome[1]
    peaks = saved("chr1\t700\t701\ta\t0\t+\nchr1\t2100\t2101\tb\t0\t-\n", "peaks")
    exclude = saved("1\t500\t610\n1\t605\t612\n1\t2160\t2165\n", "blacklist")
    plain, masked = (
        load_for_motifs(peaks, genome, windows, cistrix.Runtime()).positives.strings()
        for windows in (cistrix.WindowOptions(), cistrix.WindowOptions(exclude=exclude))
    )
    assert masked == ["N" * 12 + plain[0][12:], plain[1][:36] + "N" * 5 + plain[1][41:]]
