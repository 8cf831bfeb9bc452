"""Predicted changes against dsQTLs and saturation mutagenesis, and how often a motif is named.

No setting was chosen on these variants, and none should be.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import cistrix
from benchmarks.harness import measure_command, print_table, real_data
from cistrix.motifs.sites import best_sites
from cistrix.stats.metrics import auroc

LETTERS = np.array(list("ACGTN"))
LONG_ARM = 35_000_000, 61_000_000
RANDOM_VARIANTS, SITE_VARIANTS = 3000, 300


def dsqtl_rows(name: str, model: cistrix.BindingModel, folder: Path) -> list[list[object]]:
    """The set has only 51 bases of each allele, so `variants` fills its windows up with N."""
    table = pd.read_csv(real_data() / "variants" / "dsqtl_GM12878.tsv.gz", sep="\t")
    major, minor = (cistrix.Sequences.from_strings(table[c]) for c in ("major_seq", "minor_seq"))
    rows, at = np.nonzero(major.matrix() != minor.matrix())
    assert rows.tolist() == list(range(len(table))), "each pair must differ in one base"
    genome = folder / "alleles.fa"
    genome.write_text("".join(f">v{row}\n{text}\n" for row, text in enumerate(table.major_seq)))
    given = pd.DataFrame({"chrom": [f"v{row}" for row in rows], "pos": at + 1})
    given["ref"], given["alt"] = (LETTERS[each.matrix()[rows, at]] for each in (major, minor))
    changes = {
        f"{name}, `variants`": cistrix.variants(model, given, genome=genome).log_odds_change,
        f"{name}, the 51 bases alone": model.logits(minor) - model.logits(major),
        "deltaSVM's published scores": table.deltasvm_paper,
    }
    real = table.label.to_numpy() == 1
    sized = real & table.beta_minor.notna().to_numpy()
    print(f"\n{real.sum()} dsQTLs, {sized.sum()} with an effect size; {(~real).sum()} controls.")
    measured, scores = table.beta_minor[sized], []
    for how, change in zip(changes, map(np.asarray, changes.values()), strict=True):
        pair = change[sized], measured
        signs = f"{np.mean(np.sign(pair[0]) == np.sign(measured)):.1%}"
        found = np.corrcoef(*pair)[0, 1], spearmanr(*pair).statistic, signs
        scores.append([how, *found, auroc(real, np.abs(change))])
    return scores


def saturation_rows(model: cistrix.BindingModel) -> list[list[object]]:
    """Each element is a record of its own, so `variants` fills windows near its ends up with N."""
    measured = real_data() / "variants" / "saturation_HepG2.tsv.gz"
    table = cistrix.variants(model, measured, genome=measured.with_name("saturation_HepG2.fa"))
    rows = [
        [name, len(part), part.prediction_change.corr(part.log2_effect.astype(float))]
        for name, part in table.groupby("chrom", sort=False)
    ]
    return [*rows, ["Mean", len(table), float(np.mean([r for *_, r in rows]))]]


def substitutions(genome: cistrix.Genome, at: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    codes = genome.extract(cistrix.Intervals.of(["20"] * len(at), at, at + 1)).codes
    alt = LETTERS[(codes + rng.integers(1, 4, len(at))) % 4]
    return pd.DataFrame({"chrom": "20", "pos": at + 1, "ref": LETTERS[codes], "alt": alt})


def naming_rows(
    model: cistrix.BindingModel, genome: cistrix.Genome, peaks: Path
) -> list[list[object]]:
    """Random substitutions on chr20's long arm, and at any base of its peaks' CTCF sites."""
    rng, [ctcf] = np.random.default_rng(0), cistrix.load_motifs("jaspar:MA0139.2")
    windows = cistrix.load_sequences(peaks, genome=genome, windows=cistrix.WindowOptions(width=61))
    sites, places = best_sites([ctcf], windows).of_motif(0), windows.intervals
    strong = np.isin(places.chrom, ["20", "chr20"]) & (sites.score > 12)
    starts = rng.choice((places.start + sites.start)[strong], SITE_VARIANTS, replace=False)
    kinds = {
        "Random": rng.integers(*LONG_ARM, RANDOM_VARIANTS),
        "In a bound site": starts + rng.integers(ctcf.width, size=SITE_VARIANTS),
    }
    rows: list[list[object]] = []
    for kind, at in kinds.items():
        given = substitutions(genome, at, rng)
        for name, judge in (("CTCF", model), ("None", None)):
            first = cistrix.variants(judge, given, genome=genome).family_name_1.dropna()
            shares = len(first) / len(at), first.str.startswith("CTCF").sum() / len(at)
            rows.append([kind, name, *(f"{share:.1%}" for share in shares)])
    return rows


def speed_rows(
    peaks: Path, genome: cistrix.Genome, rows: int, threads: int, sources: list[Path], folder: Path
) -> Iterator[list[object]]:
    """Each version scores with its own default model. Of small inputs, the best of three counts."""
    rng, table = np.random.default_rng(0), folder / "variants.tsv"
    at = np.sort(rng.integers(*LONG_ARM, rows))
    substitutions(genome, at, rng).to_csv(table, sep="\t", index=False)
    common = "--genome", genome.path, "--threads", threads
    for number, source in enumerate(sources):
        model, environment = folder / f"model{number}", {"PYTHONPATH": str(source.resolve())}
        measure_command("train", peaks, "-o", model, *common, env=environment)
        timings = (
            measure_command("variants", model, table, *common, env=environment)
            for _ in range(3 if rows < 100_000 else 1)
        )
        yield [source, *min(timings)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="a folder that keeps the models between runs")
    parser.add_argument("--width", type=int, help="of the DNase windows, in place of the default")
    parser.add_argument("--rows", type=int, help="only time the command, on so many substitutions")
    parser.add_argument("--against", type=Path, action="append", default=[], help="a src folder")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--saturation", action="store_true", help="of three elements, in HepG2")
    given = parser.parse_args()
    runtime = cistrix.Runtime(threads=given.threads)
    if given.saturation:
        saved, options = (
            given.models and given.models / "HepG2",
            cistrix.TrainOptions(target="activity"),
        )
        library = real_data() / "activity" / "HepG2" / "train.tsv.gz"
        stored = saved is not None and saved.exists()
        model = (
            cistrix.load_model(saved)
            if stored
            else cistrix.train(library, output=saved, options=options, runtime=runtime)
        )
        print_table(["Element", "Substitutions", "r"], saturation_rows(model))
        return
    genome = cistrix.open_genome(real_data() / "genomes" / "GRCh37_chr20_chrX.fa.gz")
    with tempfile.TemporaryDirectory() as folder:

        def trained(name: str, peaks: Path, width: int | None = None) -> cistrix.BindingModel:
            saved = (given.models or Path(folder)) / name
            windows = cistrix.WindowOptions(width=width) if width else cistrix.WindowOptions()
            if not saved.exists():
                cistrix.train(peaks, genome=genome, output=saved, windows=windows, runtime=runtime)
            return cistrix.load_model(saved)

        peaks = real_data() / "peaks" / "CTCF_chr20_chrX.narrowPeak.gz"
        if given.rows:
            sources = [Path(cistrix.__file__).parents[1], *given.against]
            rows = speed_rows(peaks, genome, given.rows, given.threads, sources, Path(folder))
            print_table(["Version", "s", "CPU s", "MB"], rows)
            return
        print_table(
            ["Substitutions", "Model", "A family is named", "The first is CTCF's"],
            naming_rows(trained("ctcf", peaks), genome, peaks),
        )
        peaks = real_data() / "cell_lines" / "GM12878_DNase.narrowPeak.gz"
        model = trained(f"dnase{given.width or ''}", peaks, given.width)
        name = f"{model.rows:,} rows of {model.window} bp"
        print_table(
            ["dsQTLs", "r", "Rank r", "Right sign", "AUROC"], dsqtl_rows(name, model, Path(folder))
        )


if __name__ == "__main__":
    main()
